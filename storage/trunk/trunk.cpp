#include "storage/trunk/trunk.hpp"

#include "storage/runs/test_sets.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t tests_per_block = 4096;
constexpr std::int64_t trunk_parts_to_search = 5000;

const Columns streak_columns{
    "platform, test, variant, signature, commits, steady_commits, first_commit, first_steady_commit, last_commit, "
    "last_run, first_time, last_time, state"};
const auto streak_fields = [](auto& s) {
  return std::tie(s.platform, s.test, s.variant, s.signature, s.commits, s.steady_commits, s.first_commit,
                  s.first_steady_commit, s.last_commit, s.last_run, s.first_time, s.last_time, s.state);
};

// The bits of each block that these tests are in.
std::map<std::int64_t, std::string> load_blocks(Transaction& db, const std::string& platform, const TestSet& tests) {
  std::map<std::int64_t, std::string> blocks;
  std::vector<std::int64_t> numbers;
  for (auto test = tests.begin(); test != tests.end();
       test = std::lower_bound(test, tests.end(), TestId{(numbers.back() + 1) * tests_per_block})) {
    numbers.push_back(test->value / tests_per_block);
  }
  db.query_in(
      "SELECT block, bits FROM trunk_tests WHERE project = ?1 AND platform = ?2 AND block IN", numbers,
      [&](Rows& rows) {
        std::int64_t block = 0;
        Blob bits;
        rows.read(block, bits);
        blocks[block] = std::move(bits.bytes);
      },
      platform);
  for (const auto block : numbers) blocks[block].resize(tests_per_block / 8);
  return blocks;
}

std::size_t byte_of(TestId test) { return test.value % tests_per_block / 8; }
char bit_of(TestId test) { return static_cast<char>(1U << (test.value % 8)); }

bool failed_on(Transaction& db, CommitId commit, const TrunkStreak& streak) {
  return db.exists(
      "SELECT 1 FROM failures WHERE project = ?1 AND commit_id = ?2 AND platform = ?3 AND variant = ?4 "
      "AND test = ?5 LIMIT 1",
      commit, streak.platform, streak.variant, streak.test);
}

template <class... Args>
std::vector<TrunkStreak> select_streaks(Transaction& db, std::string_view where, const Args&... args) {
  const auto sql = fmt::format("SELECT {} FROM trunk_streaks WHERE project = ?1 AND {}", streak_columns.names, where);
  return db.all<TrunkStreak>(streak_fields, sql, args...);
}

}  // namespace

std::vector<TrunkStreak> load_streaks(Transaction& db, const std::string& platform, TestId first, TestId last) {
  return select_streaks(db, "platform = ?2 AND test BETWEEN ?3 AND ?4", platform, first, last);
}

std::vector<TrunkStreak> broken_streaks(Transaction& db, const std::string& platform, TimePoint since) {
  return select_streaks(db,
                        "state = 'broken' AND (?2 = '' OR platform = ?2) AND last_time >= ?3 ORDER BY first_time DESC, "
                        "test, platform, variant",
                        platform, since);
}

void save_streak(Transaction& db, const TrunkStreak& streak) {
  static const auto sql = streak_columns.upsert("trunk_streaks", 3);
  db.execute_tied(sql, streak_fields(streak));
}

void delete_streak(Transaction& db, const TrunkStreak& streak) {
  db.execute("DELETE FROM trunk_streaks WHERE project = ?1 AND platform = ?2 AND test = ?3 AND variant = ?4",
             streak.platform, streak.test, streak.variant);
}

void add_trunk_tests(Transaction& db, const std::string& platform, const TestSet& tests) {
  static const auto sql = Columns{"platform, block, bits"}.upsert("trunk_tests", 2);
  auto test = tests.begin();
  for (const auto& [block, before] : load_blocks(db, platform, tests)) {
    auto bits = before;
    for (; test != tests.end() && test->value / tests_per_block == block; ++test) {
      bits[byte_of(*test)] = static_cast<char>(bits[byte_of(*test)] | bit_of(*test));
    }
    if (bits != before) db.execute(sql, platform, block, Blob{bits});
  }
}

std::optional<bool> trunk_has_test(Transaction& db, const std::string& platform, TestId test) {
  if (!db.exists("SELECT 1 FROM trunk_tests WHERE project = ?1 AND platform = ?2 LIMIT 1", platform)) return {};
  return (load_blocks(db, platform, {test}).begin()->second[byte_of(test)] & bit_of(test)) != 0;
}

std::optional<GoodCommit> last_good_commit(Transaction& db, const TrunkStreak& streak) {
  for (auto rows =
           db.query("SELECT r.commit_id, r.time, p.ran FROM runs r CROSS JOIN run_parts p WHERE r.project = ?1 "
                    "AND r.platform = ?2 AND r.trunk = 1 AND p.project = ?1 AND p.run = r.id AND p.variant = ?3 "
                    "AND p.evidence = 1 AND p.isolated = 0 AND p.ran IS NOT NULL "
                    "ORDER BY r.commit_id DESC, r.id DESC LIMIT ?4",
                    streak.platform, streak.variant, trunk_parts_to_search);
       rows.next();) {
    GoodCommit commit;
    TestSetId set;
    rows.read(commit.id, commit.time, set);
    if (has_test(*load_test_set(db, set), streak.test) && !failed_on(db, commit.id, streak)) return commit;
  }
  return std::nullopt;
}

}  // namespace deflake::storage
