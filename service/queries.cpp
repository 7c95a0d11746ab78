#include "service/queries.hpp"

#include <algorithm>

#include "detectors/quarantine/disable.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/projects/projects.hpp"
#include "storage/quarantine/decisions.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/incidents.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "util/text.hpp"

namespace deflake::service {
namespace {

using storage::Transaction;

// The platform is in hex, so that the cursor needs no escaping in a URL.
std::string flaky_cursor(const FlakyTest& item) {
  auto cursor = fmt::format("{}.{}.", item.flaky_commits, item.test);
  for (const char c : item.platform) cursor += fmt::format("{:02x}", static_cast<unsigned char>(c));
  return cursor;
}

void mark_disabled(Transaction& db, std::vector<FlakyTest>& items) {
  const auto patterns = storage::pattern_listings(db);
  for (auto& item : items) {
    const auto quarantine = storage::quarantine_of_test(db, storage::successor_of(db, item.test).value_or(item.test));
    item.disabled = quarantine && quarantine->listing.covers(item.platform);
    for (const auto& pattern : patterns) {
      item.disabled |= pattern.covers(item.platform) && pattern.matches(storage::find_test(db, item.test).value());
    }
  }
}

}  // namespace

std::vector<ProjectSummary> list_projects(const Service& service, const Identity& reader) {
  Transaction db{service.database, storage::Access::read};
  auto projects = storage::list_projects(db);
  std::erase_if(projects, [&](const ProjectSummary& project) {
    return !reader.may(Right::read, project.name) &&
           !(open_existing(db, service, {project.name}) && db.project.settings.is_public);
  });
  return projects;
}

Result<Page<FlakyTest>> list_flaky(const Service& service, const Call& call, const FlakyQuery& query) {
  return read_project<Page<FlakyTest>>(service, call, [&](Transaction& db) {
    const auto since = query.since.value_or(detectors::window_start(db.project.time, db.project.settings));
    auto named = query;
    named.platform = db.project.settings.platform_for(query.platform);
    auto page = make_page(storage::flaky_tests(db, named, since), query.limit, flaky_cursor);
    mark_disabled(db, page.items);
    return page;
  });
}

std::optional<FlakyTest> parse_flaky_cursor(const std::string& cursor) {
  const auto pieces = split(cursor, ".");
  if (pieces.size() != 3 || !std::ranges::all_of(pieces[2], is_hex_digit)) return std::nullopt;
  FlakyTest after{.test = TestId{parse_integer(pieces[1]).value_or(0)},
                  .flaky_commits = parse_integer(pieces[0]).value_or(0)};
  for (std::size_t at = 0; at < pieces[2].size(); at += 2) {
    after.platform += static_cast<char>(std::stoi(std::string{pieces[2].substr(at, 2)}, nullptr, 16));
  }
  return after.test.value > 0 && after.flaky_commits > 0 ? std::optional{after} : std::nullopt;
}

Result<Page<Decision>> list_decisions(const Service& service, const Call& call, DecisionQuery query,
                                      const PageRequest& page) {
  return read_project<Page<Decision>>(service, call, [&](Transaction& db) {
    query.platform = db.project.settings.platform_for(query.platform);
    return make_page(storage::list_decisions(db, query, page), page.limit);
  });
}

Result<Page<Incident>> list_incidents(const Service& service, const Call& call, const PageRequest& page) {
  return read_project<Page<Incident>>(
      service, call, [&](Transaction& db) { return make_page(storage::list_incidents(db, page), page.limit); });
}

Result<Page<Run>> list_runs(const Service& service, const Call& call, RunQuery query, const PageRequest& page) {
  return read_project<Page<Run>>(service, call, [&](Transaction& db) {
    query.platform = db.project.settings.platform_for(query.platform);
    return make_page(storage::list_runs(db, query, page), page.limit);
  });
}

Result<RunAnswer> get_run(const Service& service, const Call& call, RunId id) {
  return read_project<RunAnswer>(service, call, [&](Transaction& db) -> Result<RunAnswer> {
    auto answer = storage::load_answer(db, id);
    if (!answer && id.value > 0 && id <= db.project.expired_run) return fail(Errc::not_found, "Run {} has expired", id);
    if (!answer) return fail(Errc::not_found, "There is no run {} in project {}", id, quote(call.project));
    return std::move(*answer);
  });
}

Result<Page<Test>> list_tests(const Service& service, const Call& call, const std::string& text,
                              const PageRequest& page) {
  return read_project<Page<Test>>(
      service, call, [&](Transaction& db) { return make_page(storage::search_tests(db, text, page), page.limit); });
}

}  // namespace deflake::service
