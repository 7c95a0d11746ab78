#include "runners/pytest/python.hpp"
#include "runners/request.hpp"
#include "runners/table.hpp"

namespace deflake::runners::unittest {
namespace {

// unittest has no plugins, and cannot leave a test out. Python loads ours as it starts, for the name that it is given.
Result<Plan> plan(const Task& task) {
  Editor command{task};
  const auto launcher = std::span{task.words}.first(task.runner_word == unseen ? 0 : task.runner_word);
  if (std::ranges::any_of(launcher, [](const auto& word) { return is_among(word, {"-I", "-E", "-S"}); }))
    return fail(Errc::invalid, "under python -I, -E or -S, our plugin cannot load. Name a report with --report");
  command.write("plugin/sitecustomize.py", plugin("deflake_unittest.py"));
  const auto folder = task.scratch + "/plugin";
  command.replace_variable("PYTHONPATH", join_present({folder, command.variable("PYTHONPATH")}, path_list_separator));
  nlohmann::json more{{"plugin", folder}, {"hides_hash_seed", set_hash_seed(task, command)}};
  if (const auto seed = task.selection.seed(SeedKind::random)) more["random_seed"] = *seed;
  write_request(task, command, std::move(more));
  return command.finish();
}

}  // namespace

Runner runner() {
  return {.name = "unittest",
          .alias = "django",
          .programs = {"unittest", "manage.py test", "django-admin test", "django test"},
          .producers = {"unittest"},
          .runtime = python_runtime,
          .find_runtime = find_interpreter,
          .halts_scripts = true,
          .needs_our_report = true,
          .abilities = {.sets_order = true, .seeds = {SeedKind::hash, SeedKind::random}},
          .plan = plan,
          .variables_of_copy = python_path_of_copy,
          .usual_command = {"python", "-m", "unittest"}};
}

}  // namespace deflake::runners::unittest
