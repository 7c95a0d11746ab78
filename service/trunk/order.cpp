#include "service/trunk/order.hpp"

#include "detectors/trunk/order.hpp"
#include "model/runs/run_parameters.hpp"
#include "storage/flakes/commit_counts.hpp"
#include "storage/runs/run_parts.hpp"

namespace deflake::service {
namespace {

using storage::CommitChange;

constexpr std::int64_t commits_searched_for_a_pass = 10;

CommitChange commit_named(Transaction& db, const std::string& sha) {
  const auto known = storage::load_commit(db, sha);
  return {known, known.value_or(Commit{.sha = sha})};
}

// `line` has the run's commit, and gets its ancestors as far as they have to be placed or moved.
void place_line(Transaction& db, const Run& run, std::vector<CommitChange>& line) {
  std::vector<std::int64_t> places;
  for (const auto& parent : run.parents) {
    if (auto& child = line.back().now; std::exchange(child.parent, parent) != parent) child.parent_run = run.id;
    places.push_back(line.emplace_back(commit_named(db, parent)).now.place);
    if (places.back() != 0) break;
  }
  if (auto& own = line.front().now.place; own == 0)
    own = detectors::place_of_new_commit(run, places, db.project.last_place);
  db.project.last_place = std::max(db.project.last_place, line.front().now.place);
  for (std::size_t at = 1; at < line.size(); ++at) {
    auto& commit = line[at].now;
    const auto before = std::exchange(commit.place, detectors::place_of_parent(commit.place, line[at - 1].now.place));
    const auto is_in_line = [&](const CommitChange& other) { return other.now.sha == commit.parent; };
    if (at + 1 == line.size() && at < 2 * most_parents && before != commit.place && !commit.parent.empty() &&
        std::ranges::none_of(line, is_in_line))
      line.push_back(commit_named(db, commit.parent));
  }
}

}  // namespace

std::vector<CommitChange> place_commit(Transaction& db, Run& run) {
  std::vector line{commit_named(db, run.commit)};
  const auto known = line.front().now;
  if (run.change.trunk && (known.place == 0 || (known.parent.empty() && !run.parents.empty())))
    place_line(db, run, line);
  // Ids give the order in which commits were first tested, and no untrusted run may have a say in that.
  auto& own = line.front().now;
  if (run.by.trusted && !std::exchange(own.vouched, true)) own.id = {};
  std::for_each(line.rbegin(), line.rend(), [&](CommitChange& change) {
    if (!change.now.id) change.now.id = ++db.project.last_commit;
  });
  run.commit_id = own.id;
  run.place = own.place;
  std::erase_if(line, [](const CommitChange& change) { return change.was == change.now; });
  return line;
}

void place_commits_again(Transaction& db, std::span<const Run> voided) {
  for (const auto& run : voided) {
    auto sha = run.change.trunk ? run.commit : "";
    // Its ancestors may owe their places to it.
    for (std::size_t left = 2 * most_parents; left > 0 && !sha.empty(); --left) {
      auto change = commit_named(db, sha);
      auto& commit = change.now;
      sha = commit.parent;
      if (commit.parent_run == run.id) commit.parent.clear();
      commit.place = storage::first_time_on_trunk(db, commit.id);
      if (commit.place != 0) commit.place = std::max(commit.place, commit_named(db, commit.parent).now.place + 1);
      if (const auto child = storage::first_place_of_children(db, commit.sha))
        commit.place = detectors::place_of_parent(commit.place, child);
      if (!change.was || change.was == commit) break;
      storage::save_commit(db, change);
      db.project.last_place = std::max(db.project.last_place, commit.place);
    }
  }
}

std::map<TestId, CommitId> last_passes(Transaction& db, storage::TrunkSpan span, const std::string& variant,
                                       TestSet tests) {
  std::set<TrunkPlace> commits;
  for (const auto& job : {span.job, {}}) {
    span.job = job;
    for (const auto& commit : storage::trunk_commits(db, span, commits_searched_for_a_pass)) commits.insert(commit);
  }
  std::map<TestId, CommitId> passes;
  for (auto next = commits.rbegin(); next != commits.rend() && !tests.empty(); ++next) {
    const Scope scope{next->commit, span.platform, variant};
    const auto ran = storage::tests_run_in(db, scope, tests, false);
    const auto failed = storage::load_commit_counts(db, scope, ran);
    for (const auto test : ran) {
      if (!failed.contains(test)) passes[test] = scope.commit;
    }
    std::erase_if(tests, [&](TestId test) { return passes.contains(test); });
  }
  return passes;
}

}  // namespace deflake::service
