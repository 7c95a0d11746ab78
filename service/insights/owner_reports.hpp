#pragma once

#include "model/insights/owner_report.hpp"
#include "model/insights/ranking.hpp"
#include "model/page.hpp"
#include "service/service.hpp"

// These heed only the query's platform, days and, for a report, its owner.
namespace deflake::service {

// Those with the most listed tests first.
Result<Page<OwnerSummary>> summarise_owners(const Service& service, const Call& call, const RankingQuery& query);
Result<OwnerReport> report_on_owner(const Service& service, const Call& call, const RankingQuery& query);

}  // namespace deflake::service
