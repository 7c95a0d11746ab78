#include "service/runs/retention.hpp"

#include "detectors/projects/project_time.hpp"
#include "storage/projects/projects.hpp"

namespace deflake::service {
namespace {

using storage::Access;

struct Horizon {
  TimePoint detail;
  Day totals = 0;
};

std::optional<Horizon> horizon_of(Transaction& db) {
  const auto& settings = db.project.settings;
  const auto days = detectors::days_of_detail(settings);
  const auto first = days ? storage::first_of_last_days(db, *days) : std::nullopt;
  if (!first) return std::nullopt;
  return Horizon{start_of(*first), std::min(*first, day_of(db.project.time) - settings.totals_days + 1)};
}

}  // namespace

bool Retention::expire() {
  {
    Transaction db{service_.database, Access::read};
    const auto horizon = open_existing(db, service_, call_) ? horizon_of(db) : std::nullopt;
    if (!horizon || !(storage::has_run_before(db, horizon->detail) || storage::has_totals_before(db, horizon->totals)))
      return false;
  }
  Transaction db{service_.database, Access::write, call_.project};
  const auto horizon = open_existing(db, service_, call_) ? horizon_of(db) : std::nullopt;
  if (!horizon || !(storage::expire_runs(db, horizon->detail) || storage::expire_totals(db, horizon->totals)))
    return false;
  db.commit();
  return true;
}

// Names that never recur are found by counting all that are in use, once for each day that expires.
bool Retention::sweep_tests() {
  {
    Transaction db{service_.database, Access::read};
    if (!open_existing(db, service_, call_)) return false;
    if (census_ && census_->project != db.project.id) census_.reset();
    if (!census_) {
      if (std::exchange(swept_for_, db.project.kept_since) == db.project.kept_since) return false;
      census_ = {db.project.id, db.project.last_test.next()};
    }
    if (storage::count_used_tests(db, *census_)) return true;
    if (!storage::finds_unused_test(db, *census_)) {
      if (census_->last_swept >= census_->end) census_.reset();
      return true;
    }
  }
  Transaction db{service_.database, Access::write, call_.project};
  if (!open_existing(db, service_, call_) || census_->project != db.project.id) return false;
  if (storage::count_used_tests(db, *census_)) return true;
  storage::drop_unused_tests(db, *census_);
  db.commit();
  return true;
}

bool Retention::step(TimePoint now) {
  // So that an entry ends on time, and its issue with it, though no one asks for the list.
  read_project<bool>(service_, {call_.project, rules, now}, [](Transaction& /*db*/) { return true; });
  return expire() || sweep_tests();
}

std::vector<std::string> project_names(const Service& service) {
  Transaction db{service.database, Access::read};
  return storage::project_names(db);
}

bool tidy_database(const Service& service) {
  if (Transaction db{service.database, Access::read}; !db.engine().needs_tidying(db.connection())) return false;
  Transaction db{service.database, Access::write};
  const bool did = db.engine().tidy(db.connection());
  db.commit();
  return did;
}

}  // namespace deflake::service
