#include "client/causes/abilities.hpp"

namespace deflake::client {
namespace {

std::string as_date(TimePoint time) { return replace_all(format_time(time).substr(0, 19), "T", " "); }

// The ends of a day, a week, a month and a year, a leap day, and summer.
Words awkward_dates(TimePoint now) {
  using namespace std::chrono;
  const auto today = floor<days>(now);
  const auto this_year = year_month_day{today}.year();
  auto leap_year = this_year;
  while (!leap_year.is_leap()) --leap_year;
  const auto saturday = today + (Saturday - weekday{today});
  Words dates;
  for (const TimePoint time : {TimePoint{sys_days{this_year / December / 31} + 23h + 30min},
                               {sys_days{this_year / January / 1} + 30min},
                               {sys_days{this_year / March / 31} + 12h},
                               {sys_days{leap_year / February / 29} + 12h},
                               {sys_days{this_year / July / 15} + 9h},
                               {saturday + 18h},
                               {saturday + 27h},
                               {saturday + 62h}})
    dates.push_back(as_date(time));
  return dates;
}

}  // namespace

Result<TestCommand> command_to_experiment_with(const CommandOptions& options) {
  auto command =
      TestCommand::from(options).or_else([&](const Error& /*lack*/) { return TestCommand::from(options, true); });
  if (!command || command->selects_tests()) return command;
  return fail(Errc::malformed, "this needs a runner that we know, and {} shows none. Name it with --runner",
              quote(options.words.front()));
}

Abilities abilities_of(const TestCommand& command, TimePoint now, const std::vector<TimePoint>& times) {
  auto abilities = command.runner()->abilities;
  abilities.runs_copies = command.can_run_in_parallel();
  // The two ends of the date line, so that one has another date than here; and one off the whole hours.
  abilities.time_zones = {"Pacific/Kiritimati", "Pacific/Pago_Pago", "America/St_Johns", "UTC"};
  if (!command.runner()->takes_faketime || find_program("faketime").empty()) return abilities;
  abilities.today = as_date(now);
  abilities.dates = awkward_dates(now);
  for (const auto time : times) abilities.dates.insert(abilities.dates.begin(), as_date(time));
  return abilities;
}

Words experiments_not_possible(const TestCommand& command, const Abilities& abilities) {
  const auto& runner = *command.runner();
  Words sentences;
  if (!abilities.sets_order && abilities.shuffles == 0)
    sentences.push_back(fmt::format(
        "Other orders: {} cannot be given one, so only tests that usually run first were tried", runner.name));
  if (!abilities.sets_order && abilities.shuffles > 0 && runner.is_build_tool)
    sentences.push_back(
        fmt::format("Other orders within a class: {} can be given only the order of classes", runner.name));
  if (abilities.seeds.empty())
    sentences.push_back(
        fmt::format("Hash and random seeds: {} takes none, so what they decide looks like chance", runner.name));
  if (abilities.dates.empty()) {
    sentences.push_back(runner.takes_faketime
                            ? "Other dates: install faketime"
                            : fmt::format("Other dates: libfaketime does not reach the tests of {}", runner.name));
  }
  if (!abilities.runs_copies)
    sentences.emplace_back("Copies side by side: they would share their reports or their build");
  if (!abilities.runs_whole) sentences.emplace_back("The whole command: it might go on to steps beyond its tests");
  return sentences;
}

}  // namespace deflake::client
