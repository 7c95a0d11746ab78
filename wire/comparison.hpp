#pragma once

#include "model/insights/comparison.hpp"
#include "wire/links.hpp"

namespace deflake::wire {

std::string to_json(const Comparison& comparison, const Links& links);
// A row for each test that failed or flaked on any side.
std::string compared_tests_json(const Comparison& comparison);
std::string to_markdown(const Comparison& comparison);

}  // namespace deflake::wire
