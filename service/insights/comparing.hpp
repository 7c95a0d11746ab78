#pragma once

#include "model/insights/comparison.hpp"
#include "service/service.hpp"

namespace deflake::service {

constexpr std::size_t most_sides = 24;

Result<Comparison> compare(const Service& service, const Call& call, const ComparisonQuery& query);

}  // namespace deflake::service
