#pragma once

#include "model/causes/recipe.hpp"
#include "model/runs/report.hpp"

// What is kept of how a run was made.
namespace deflake::detectors {

// Each test that ran among its neighbours, where it first appears. `ids` has each execution's test.
std::vector<TestId> order_of_results(std::span<const Execution> executions, std::span<const TestId> ids);

// An order is stored once however many runs have it. One that was shuffled or dealt out to workers never comes again,
// and shows that by packing badly.
bool is_cheap_to_keep(std::size_t packed_bytes, const Order& order);

// Leaves the workers that had a failure, each as far as its last. `workers` are the order's, or none.
void keep_up_to_failures(Order& order, std::vector<Worker>& workers, const std::vector<TestId>& failed);

}  // namespace deflake::detectors
