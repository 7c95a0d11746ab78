#include "service/insights/recounting.hpp"

#include "insights/harm.hpp"
#include "storage/insights/days.hpp"
#include "storage/runs/runs.hpp"

namespace deflake::service {

void recount_around(Transaction& db, const std::set<RunId>& runs, const std::function<void()>& change) {
  std::vector<std::pair<Run, RunTotals>> before;
  for (const auto id : runs) {
    const auto run = storage::find_run(db, id).value();
    before.emplace_back(run, insights::totals_of(storage::outline_of_answer(db, run)));
  }
  change();
  for (const auto& [run, totals] : before)
    storage::add_to_days(db, insights::change_between(totals, insights::totals_of(storage::outline_of_answer(db, run))),
                         1);
}

}  // namespace deflake::service
