#pragma once

#include "model/insights/history.hpp"
#include "model/insights/overview.hpp"
#include "model/insights/owner_report.hpp"
#include "model/insights/ranking.hpp"
#include "model/insights/search.hpp"
#include "model/page.hpp"
#include "wire/links.hpp"

namespace deflake::wire {

// The JSON behind the pages. api/openapi.json describes it.
std::string to_json(const Overview& overview, const Links& links);
std::string to_json(const Ranking& ranking, const Links& links);
std::string to_json(const Page<OwnerSummary>& owners, const Links& links);
std::string to_json(const OwnerReport& report, const Links& links);
std::string to_json(const Page<Landmark>& landmarks, const Links& links);
std::string to_json(const TestHistory& history, const Links& links);

}  // namespace deflake::wire
