#include "service/quarantine/by_hand.hpp"
#include "service/runs/ingest.hpp"
#include "service/runs/queries.hpp"
#include "service/verdicts/client_list.hpp"
#include "service/verdicts/commits.hpp"
#include "storage/work.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

// An upload costs its own size, and a page what it shows. Work is counted, and never timed.
namespace deflake::service::costs_test {

using storage::Work;

// The results of the tests `prefix`0 and so on. An empty message is a pass.
std::string results(int count, const std::string& message = "", const std::string& prefix = "t") {
  std::vector<std::string> items;
  items.reserve(count);
  for (int number = 0; number < count; ++number)
    items.push_back(fmt::format(R"({{"suite":"S","name":"{}{}","status":"{}","message":"{}"}})", prefix, number,
                                message.empty() ? "passed" : "failed", message));
  return join(items, ",");
}

struct Served : Service {
  explicit Served(storage::Database& its_database) : Service{its_database} {}
};

struct Scene {
  Call call() { return {"p", {"ci", true}, now += std::chrono::minutes{1}}; }

  Upload upload_of(const std::string& items, Parameters run) {
    run.try_emplace("commit", fmt::format("c{}", ++commits));
    run.try_emplace("branch", "main");
    return {.body = "[" + items + "]", .parameters = run};
  }
  RunAnswer upload(const std::string& items, Parameters run = {}) {
    return ingest(*service, call(), upload_of(items, std::move(run))).value();
  }

  // With cold caches.
  Work work_of(const std::function<void()>& action) {
    service.reset();
    database.reset();
    database = scratch.open();
    service.emplace(*database);
    storage::work_done = {};
    action();
    return storage::work_done;
  }

  testing::Scratch scratch;
  std::unique_ptr<storage::Database> database = scratch.open();
  std::optional<Served> service{*database};
  TimePoint now = parse_time("2025-06-01T12:00:00Z").value();
  int commits = 0;
};

// The work at a size, and at ten times that.
std::pair<Work, Work> at_two_sizes(int size, const std::function<Work(Scene&, int)>& measure) {
  Scene small;
  Scene large;
  return {measure(small, size), measure(large, 10 * size)};
}

const Parameters on_a_pull{{"pr", "1"}, {"branch", "b"}};

TEST_CASE("a pull request that fails every test decodes the suite no more often for that, and writes in batches") {
  const auto [small, large] = at_two_sizes(200, [](Scene& scene, int tests) {
    for (int run = 0; run < 3; ++run) scene.upload(results(tests));
    return scene.work_of([&] { CHECK(std::ssize(scene.upload(results(tests, "boom"), on_a_pull).failures) == tests); });
  });
  CHECK(large.sets_decoded == small.sets_decoded);
  CHECK(large.statements < 1000);
  CHECK(large.rows <= 10 * small.rows);
}

// The smaller history is as long as any rule looks back.
TEST_CASE("new tests that are broken on trunk cost the same after ten times the history") {
  const auto [small, large] = at_two_sizes(210, [](Scene& scene, int history) {
    for (int run = history; run > 0; --run)
      scene.upload(results(20 + run % 25) + "," + results(1, "", fmt::format("u{}_", run)));
    return scene.work_of([&] {
      for (int run = 0; run < 3; ++run) scene.upload(results(45) + "," + results(19, "boom", "new"));
    });
  });
  CHECK(large.sets_decoded <= small.sets_decoded + 3);
  CHECK(large.statements <= small.statements + 10);
  CHECK(large.rows <= small.rows + 50);
}

TEST_CASE("a preview takes no turn at writing, and gives the verdict that the upload then gets") {
  Scene scene;
  for (int run = 0; run < 3; ++run)
    scene.upload(results(2, "flake") + "," + results(2) + "," + results(1, "broken", "b"));
  const auto items = results(1, "flake") + "," + results(1, "broken", "b") + "," + results(1, "bug", "new");
  const auto judged = [](const RunAnswer& answer) {
    std::string text;
    for (const auto& failure : answer.failures)
      text += fmt::format("{} {} {}; ", failure.test.name, name_of(failure.judgement.cause), failure.judgement.reason);
    return text;
  };
  std::string previewed;
  CHECK(scene
            .work_of([&] {
              previewed = judged(preview(*scene.service, scene.call(), scene.upload_of(items, on_a_pull)).value());
            })
            .turns == 0);
  CHECK(contains(previewed, "b0 broken_trunk"));
  CHECK(judged(scene.upload(items, on_a_pull)) == previewed);
}

TEST_CASE("the client's list costs its entries, and not the tests that its patterns do not match") {
  const auto [small, large] = at_two_sizes(300, [](Scene& scene, int tests) {
    scene.upload(results(tests) + "," + results(5, "", "slow"));
    disable(*scene.service, scene.call(),
            {.match = Match::pattern, .test = {.suite = "*", .name = "slow*", .file = "*"}})
        .value();
    return scene.work_of([&] {
      CHECK(client_list(*scene.service, scene.call(), {.platform = "default"}, std::nullopt)
                ->entries.at(0)
                .tests.size() == 5);
    });
  });
  CHECK(large.statements == small.statements);
  CHECK(large.rows == small.rows);
}

TEST_CASE("a run's variants cost in proportion") {
  const auto [small, large] = at_two_sizes(20, [](Scene& scene, int variants) {
    std::vector<std::string> items;
    items.reserve(variants);
    for (int number = 0; number < variants; ++number)
      items.push_back(fmt::format(R"({{"name":"t","variant":"v{}","status":"failed"}})", number));
    scene.upload(join(items, ","));
    return scene.work_of([&] { scene.upload(join(items, ",")); });
  });
  CHECK(large.statements <= 11 * small.statements);
  CHECK(large.rows <= 11 * small.rows);
}

TEST_CASE("a verdict with a limit gives so many failures of a cause, and counts the rest") {
  Scene scene;
  const auto run = scene.upload(results(500, "boom"), on_a_pull).run;
  const auto answer = get_run(*scene.service, scene.call(), run.id, 10).value();
  const auto job = judge_commit(*scene.service, scene.call(), run.commit, {.most_of_a_cause = 10}).value().jobs.at(0);
  for (const auto& [failures, left_out] :
       {std::tie(answer.failures, answer.left_out), std::tie(job.failures, job.left_out)}) {
    CHECK(failures.size() == 10);
    CHECK(failures.back().failure.message == "boom");
    CHECK(left_out.size() == 1);
    CHECK(left_out.begin()->second == 490);
  }
}

TEST_CASE("a small upload that passes takes few statements and round trips") {
  Scene scene;
  for (int run = 0; run < 3; ++run) scene.upload(results(20), {{"commit", "same"}});
  storage::work_done = {};
  scene.upload(results(20), {{"commit", "same"}});
  CHECK(storage::work_done.statements <= 20);
  CHECK(storage::work_done.round_trips <= 10);
}

}  // namespace deflake::service::costs_test
