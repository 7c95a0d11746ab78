#include "detectors/causes/keeping.hpp"

#include "model/runs/test_set.hpp"

namespace deflake::detectors {

std::vector<TestId> order_of_results(std::span<const Execution> executions, std::span<const TestId> ids) {
  std::vector<TestId> order;
  std::vector<bool> seen(ids.empty() ? 0 : std::ranges::max(ids).value + 1);
  for (std::size_t at = 0; at < executions.size(); ++at) {
    if (executions[at].outcome == Outcome::skipped || executions[at].isolated || seen[ids[at].value]) continue;
    seen[ids[at].value] = true;
    order.push_back(ids[at]);
  }
  return order;
}

bool is_cheap_to_keep(std::size_t packed_bytes, const Order& order) {
  constexpr std::size_t bytes_for_any_run = 512;
  constexpr std::size_t tests_for_a_byte = 8;
  std::size_t tests = 0;
  for (const auto& of_a_worker : order) tests += of_a_worker.size();
  return packed_bytes <= bytes_for_any_run + tests / tests_for_a_byte;
}

void keep_up_to_failures(Order& order, std::vector<Worker>& workers, const std::vector<TestId>& failed) {
  Order kept;
  std::vector<Worker> their_workers;
  for (std::size_t at = 0; at < order.size(); ++at) {
    auto& tests = order[at];
    while (!tests.empty() && !has_test(failed, tests.back())) tests.pop_back();
    if (tests.empty()) continue;
    kept.push_back(std::move(tests));
    if (!workers.empty()) their_workers.push_back(std::move(workers[at]));
  }
  order = std::move(kept);
  workers = std::move(their_workers);
}

}  // namespace deflake::detectors
