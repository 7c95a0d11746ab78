#pragma once

#include "model/insights/comparison.hpp"
#include "model/insights/history.hpp"
#include "model/insights/overview.hpp"
#include "model/insights/ranking.hpp"
#include "wire/links.hpp"

namespace deflake::wire {

// The JSON behind the pages. api/openapi.json describes it.
std::string to_json(const Overview& overview, const Links& links);
std::string to_json(const Ranking& ranking, const Links& links);
std::string to_json(const TestHistory& history, const Links& links);
std::string to_json(const Comparison& comparison, const Links& links);

std::string to_markdown(const Comparison& comparison);

}  // namespace deflake::wire
