#include "service/insights/searching.hpp"

#include "insights/search.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/runs.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trunk/commits.hpp"

namespace deflake::service {
namespace {

using insights::Closeness;

// Beyond so many, tests follow in the order of their ids, so that a broad search need not read them all.
constexpr std::size_t tests_sorted = 100;

// At least `wanted`, if there are so many.
std::vector<Test> closest_tests(Transaction& db, const insights::Search& search, std::size_t wanted) {
  std::vector<std::pair<Closeness, Test>> close;
  std::vector<Test> by_words;
  std::map<TestId, Test> named;
  for (const auto& name : search.names()) {
    for (const auto& test : storage::tests_named(db, name)) named.emplace(test.id, test);
  }
  std::set<TestId> taken;
  for (const auto& [id, test] : named) {
    if (search.closeness_of(test) == Closeness::exact) close.emplace_back(Closeness::exact, test), taken.insert(id);
  }
  storage::for_each_test_with(db, search.sieve(), [&](const Test& test) {
    const auto closeness = taken.contains(test.id) ? Closeness::none : search.closeness_of(test);
    if (closeness < Closeness::words) close.emplace_back(closeness, test);
    if (closeness == Closeness::words && by_words.size() < wanted) by_words.push_back(test);
    return close.size() < std::max(wanted, tests_sorted);
  });
  std::ranges::stable_sort(std::span{close}.first(std::min(close.size(), tests_sorted)), {},
                           [](const auto& entry) { return entry.first; });
  if (close.empty() && !by_words.empty()) return by_words;
  std::vector<Test> tests;
  tests.reserve(close.size());
  for (auto& entry : close) tests.push_back(std::move(entry.second));
  if (!tests.empty()) return tests;
  // The name is right, and what comes before it is not as the report had it.
  for (auto& entry : named) tests.push_back(std::move(entry.second));
  return tests;
}

}  // namespace

Result<Page<Test>> search_tests(const Service& service, const Call& call, const std::string& text,
                                const PageRequest& page) {
  return read_project<Page<Test>>(service, call, [&](Transaction& db) {
    if (trim(text).empty()) return make_page(storage::list_tests(db, page), page.limit);
    const auto offset = std::clamp<std::int64_t>(page.after.value_or(0), 0, INT32_MAX);
    auto tests = closest_tests(db, insights::Search{text}, offset + page.limit + 1);
    tests.erase(tests.begin(), tests.begin() + std::min(offset, std::ssize(tests)));
    return make_page(std::move(tests), page.limit, [&](const Test&) { return std::to_string(offset + page.limit); });
  });
}

Result<Page<Landmark>> find_landmarks(const Service& service, const Call& call, const std::string& text) {
  return read_project<Page<Landmark>>(service, call, [&](Transaction& db) {
    const insights::Search search{text};
    Page<Landmark> found;
    if (const auto number = search.number()) {
      if (!storage::runs_of_pull_request(db, *number).empty())
        found.items.push_back({LandmarkKind::pull, std::to_string(*number)});
      for (const auto& entry : storage::quarantines_with_issue(db, *number))
        found.items.push_back({LandmarkKind::entry, std::to_string(entry.listing.id.value), entry.listing.test.name});
      if (!contains(text, "#") && !contains(text, "/") && storage::find_run(db, RunId{*number}))
        found.items.push_back({LandmarkKind::run, std::to_string(*number)});
    }
    if (const auto issue = parse_issue_name(base_name(trim(text))); issue && !issue->key.empty()) {
      for (const auto& entry : storage::quarantines_with_issue(db, issue->number)) {
        if (issue->is_in(entry.listing.issue_name().key))
          found.items.push_back({LandmarkKind::entry, std::to_string(entry.listing.id.value), entry.listing.test.name});
      }
    }
    for (auto& sha : storage::commits_beginning(db, search.hash()))
      found.items.push_back({LandmarkKind::commit, std::move(sha)});
    return found;
  });
}

std::string whole_hash(const Service& service, const Call& call, const std::string& start) {
  if (start.size() >= 40) return start;
  const auto found = read_project<std::vector<std::string>>(
      service, call, [&](Transaction& db) { return storage::commits_beginning(db, insights::Search{start}.hash()); });
  return found && found->size() == 1 ? found->front() : start;
}

}  // namespace deflake::service
