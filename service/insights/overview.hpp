#pragma once

#include "model/insights/overview.hpp"
#include "model/insights/ranking.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Both cover the project's last `days` days, which default to its window. "" is every platform.
Result<Overview> get_overview(const Service& service, const Call& call, const std::string& platform,
                              std::optional<std::int64_t> days);
Result<Ranking> get_ranking(const Service& service, const Call& call, const RankingQuery& query);

Result<std::vector<PlatformStatus>> list_platforms(const Service& service, const Call& call);

}  // namespace deflake::service
