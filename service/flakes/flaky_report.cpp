#include "service/flakes/flaky_report.hpp"

#include "detectors/quarantine/disable.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/merges.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::service {
namespace {

// The platform is in hex, so that the cursor needs no escaping in a URL.
std::string flaky_cursor(const FlakyTest& item) {
  auto cursor = fmt::format("{}.{}.", item.flaky_commits, item.test);
  for (const char c : item.platform) cursor += fmt::format("{:02x}", static_cast<unsigned char>(c));
  return cursor;
}

void mark_disabled(Transaction& db, std::vector<FlakyTest>& items) {
  TestSet ids(items.size());
  std::ranges::transform(items, ids.begin(), &FlakyTest::test);
  const auto successors = storage::successors_of(db, as_set(ids));
  const auto patterns = storage::current_patterns(db);
  const auto tests = storage::find_tests(db, patterns->all().empty() ? TestSet{} : as_set(ids));
  for (auto& id : ids) id = successors.contains(id) ? successors.at(id) : id;
  const auto entries = storage::quarantines_of_tests(db, as_set(ids));
  for (std::size_t index = 0; index < items.size(); ++index) {
    auto& item = items[index];
    item.disabled = entries.contains(ids[index]) && entries.at(ids[index]).listing.covers(item.platform);
    if (!tests.contains(item.test)) continue;
    for (const auto& pattern : patterns->of(tests.at(item.test))) item.disabled |= pattern.covers(item.platform);
  }
}

}  // namespace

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

}  // namespace deflake::service
