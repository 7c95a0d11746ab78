#include "client/causes/recipe.hpp"

#include "client/checkout.hpp"
#include "detectors/verdicts/retries.hpp"
#include "model/runs/redaction.hpp"

namespace deflake::client {
namespace {

std::vector<Test> tests_in_order(const Report& results, const Words& suites) {
  std::set<std::array<std::string_view, 3>> seen;
  std::vector<Test> tests;
  for (const auto& test : results.executions) {
    if (test.outcome != Outcome::skipped && seen.insert({test.suite, test.name, test.folder}).second)
      tests.push_back(detectors::test_of(test));
  }
  std::map<std::string_view, std::size_t> places;
  for (const auto& suite : suites) places.try_emplace(suite, places.size());
  std::ranges::stable_sort(
      tests, {}, [&](const Test& test) { return places.contains(test.suite) ? places.at(test.suite) : places.size(); });
  return tests;
}

std::vector<Worker> worker_for_each_suite(std::vector<Test> tests, const std::map<std::string, Seeds>& seeds) {
  std::map<std::string, Worker> by_suite;
  for (const auto& [suite, its_seeds] : seeds) by_suite[suite].seeds = its_seeds;
  for (auto& test : tests) by_suite[test.suite].tests.push_back(std::move(test));
  std::vector<Worker> workers;
  workers.reserve(by_suite.size());
  for (auto& [suite, worker] : by_suite) workers.push_back(std::move(worker));
  return workers;
}

// The runner has given only their names.
std::vector<Worker> as_reported(std::vector<Worker> workers, const std::vector<Test>& tests) {
  std::map<detectors::TestName, const Test*> named;
  for (const auto& test : tests) named.try_emplace({test.suite, test.name}, &test);
  for (auto& worker : workers) {
    std::set<const Test*> seen;
    for (const auto& test : std::exchange(worker.tests, {})) {
      const auto found = named.find({test.suite, test.name});
      if (found != named.end() && seen.insert(found->second).second) worker.tests.push_back(*found->second);
    }
  }
  return workers;
}

}  // namespace

std::vector<Worker> workers_of(const Invocation& invocation, const Report& results) {
  const auto& account = invocation.account;
  auto tests = tests_in_order(results, account.order_of_suites);
  auto workers = !account.workers.empty()           ? as_reported(account.workers, tests)
                 : !account.seeds_of_suites.empty() ? worker_for_each_suite(std::move(tests), account.seeds_of_suites)
                                                    : std::vector{Worker{{}, std::move(tests)}};
  std::erase_if(workers, [](const Worker& worker) { return worker.tests.empty(); });
  for (auto& worker : workers) worker.seeds.insert(account.seeds.begin(), account.seeds.end());
  return workers;
}

Recipe recipe_of(const Invoker& command, const Invocation& invocation, const Report& results) {
  const auto& account = invocation.account;
  auto recipe = command.recipe();
  redact_command(recipe.command);
  recipe.folder = Checkout{}.working_folder();
  recipe.seeds = account.seeds;
  if (account.workers.empty() && account.seeds_of_suites.empty() && account.order_of_suites.empty()) return recipe;
  recipe.workers = workers_of(invocation, results);
  for (auto& worker : recipe.workers) {
    for (auto& test : worker.tests) test.file = test.selector = "";
  }
  return recipe;
}

}  // namespace deflake::client
