#include "storage/trunk/trunk.hpp"

#include "storage/runs/test_sets.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t tests_per_block = 4096;

const Columns streak_columns{
    "platform, test, variant, signature, commits, steady_commits, first_commit, first_steady_commit, last_commit, "
    "last_run, first_time, last_time, state"};
const auto streak_fields = [](auto& s) {
  return std::tie(s.platform, s.test, s.variant, s.signature, s.commits, s.steady_commits, s.first_commit,
                  s.first_steady_commit, s.last_commit, s.last_run, s.first_time, s.last_time, s.state);
};

// The bits of each block that these tests are in.
std::map<std::int64_t, std::string> load_blocks(Transaction& db, const std::string& platform, const TestSet& tests) {
  std::vector<std::int64_t> numbers;
  for (auto test = tests.begin(); test != tests.end();
       test = std::lower_bound(test, tests.end(), TestId{(numbers.back() + 1) * tests_per_block})) {
    numbers.push_back(test->value / tests_per_block);
  }
  const auto load = [&] {
    std::map<std::int64_t, std::string> stored;
    const auto add = [&](Rows& rows) {
      std::int64_t block = 0;
      Blob bits;
      rows.read(block, bits);
      stored[block] = std::move(bits.bytes);
    };
    db.query_in("SELECT block, bits FROM trunk_tests WHERE project = ?1 AND platform = ?2 AND block IN", numbers, add,
                platform);
    return stored;
  };
  auto blocks = db.recall("trunk_tests", load, platform, fmt::format("{}", fmt::join(numbers, " ")));
  for (const auto block : numbers) blocks[block].resize(tests_per_block / 8);
  return blocks;
}

std::size_t byte_of(TestId test) { return test.value % tests_per_block / 8; }
char bit_of(TestId test) { return static_cast<char>(1U << (test.value % 8)); }

const auto streak_query = [] {
  const auto place_of = [](std::string_view commit) {
    return fmt::format("(SELECT place FROM commits c WHERE c.project = ?1 AND c.id = {})", commit);
  };
  return fmt::format("SELECT test, {}, {}, {}, {} FROM trunk_streaks WHERE project = ?1 AND ", streak_columns.names,
                     place_of("first_commit"), place_of("first_steady_commit"), place_of("last_commit"));
}();

// What follows the test.
void read_streak(Rows& rows, TrunkStreak& streak) {
  rows.read_tied(streak_fields(streak));
  rows.read(streak.first_place, streak.first_steady_place, streak.last_place);
}

template <class... Args>
std::vector<TrunkStreak> select_streaks(Transaction& db, std::string_view where, const Args&... args) {
  std::vector<TrunkStreak> streaks;
  for (auto rows = db.query(streak_query + std::string{where}, args...); rows.next();) {
    rows.read(streaks.emplace_back().test);
    read_streak(rows, streaks.back());
  }
  return streaks;
}

void set_trunk_tests(Transaction& db, const std::string& platform, const TestSet& tests, bool present) {
  static const auto sql = Columns{"platform, block, bits"}.upsert("trunk_tests", 2);
  auto test = tests.begin();
  for (const auto& [block, before] : load_blocks(db, platform, tests)) {
    auto bits = before;
    for (; test != tests.end() && test->value / tests_per_block == block; ++test) {
      auto& byte = bits[byte_of(*test)];
      byte = static_cast<char>(present ? byte | bit_of(*test) : byte & ~bit_of(*test));
    }
    if (bits == before) continue;
    if (bits.find_first_not_of('\0') != bits.npos) {
      db.execute(sql, platform, block, Blob{bits});
    } else {
      db.execute("DELETE FROM trunk_tests WHERE project = ?1 AND platform = ?2 AND block = ?3", platform, block);
    }
  }
}

}  // namespace

std::vector<TrunkStreak> load_streaks(Transaction& db, const std::string& platform, TestId first, TestId last) {
  const auto load = [&] {
    return select_streaks(db, "platform = ?2 AND test BETWEEN ?3 AND ?4", platform, first, last);
  };
  return db.recall("trunk_streaks", load, platform, first, last);
}

std::vector<TrunkStreak> streaks_of(Transaction& db, const std::string& platform, const TestSet& tests) {
  std::vector<TrunkStreak> streaks;
  db.query_among(
      streak_query + "platform = ?2 AND test", tests,
      [&](TestId /*test*/, Rows& rows) { read_streak(rows, streaks.emplace_back()); }, platform);
  return streaks;
}

std::vector<TrunkStreak> broken_streaks_of(Transaction& db, TestId test) {
  return select_streaks(db,
                        "platform IN (SELECT p.platform FROM platforms p WHERE p.project = ?1) AND test = ?2 "
                        "AND state = 'broken' ORDER BY first_time DESC, platform, variant",
                        test);
}

std::vector<TrunkStreak> broken_streaks(Transaction& db, const std::string& platform, TimePoint since) {
  return select_streaks(db,
                        "state = 'broken' AND (?2 = '' OR platform = ?2) AND last_time >= ?3 ORDER BY first_time DESC, "
                        "test, platform, variant",
                        platform, since);
}

void save_streaks(Transaction& db, std::span<const TrunkStreak> streaks) {
  static const auto into = fmt::format("trunk_streaks (project, {})", streak_columns.names);
  static const auto replacing = streak_columns.replacing(3);
  const auto row_of = [](const TrunkStreak& streak) {
    return std::apply([](const auto&... each) { return values_of(each...); }, streak_fields(streak));
  };
  db.insert_all(into, streaks, row_of, replacing);
}

void delete_streak(Transaction& db, const TrunkStreak& streak) {
  db.execute("DELETE FROM trunk_streaks WHERE project = ?1 AND platform = ?2 AND test = ?3 AND variant = ?4",
             streak.platform, streak.test, streak.variant);
}

void add_trunk_tests(Transaction& db, const std::string& platform, const TestSet& tests) {
  set_trunk_tests(db, platform, tests, true);
}

void drop_unrun_trunk_tests(Transaction& db, const std::string& platform, TestSet tests) {
  constexpr std::int64_t commits_at_once = 100;
  std::set<TestSetId> seen;
  for (auto before = db.project.last_commit.value; before > 0 && !tests.empty(); before -= commits_at_once) {
    for (const auto set : db.column<TestSetId>(
             "SELECT id FROM test_sets WHERE project = ?1 AND last_test >= ?5 AND first_test <= ?6 AND id IN ("
             "WITH parts AS (SELECT p.ran, p.skipped FROM runs r CROSS JOIN run_parts p WHERE r.project = ?1 AND "
             "r.platform = ?2 "
             "AND r.trunk = 1 AND r.commit_id > ?3 AND r.commit_id <= ?4 AND p.project = ?1 AND p.run = r.id) "
             "SELECT ran FROM parts UNION SELECT skipped FROM parts) ORDER BY id DESC",
             platform, before - commits_at_once, before, tests.front(), tests.back())) {
      if (tests.empty() || !seen.insert(set).second) continue;
      const auto present = intersect(tests, *load_test_set(db, set));
      std::erase_if(tests, [&](TestId test) { return has_test(present, test); });
    }
  }
  set_trunk_tests(db, platform, tests, false);
}

bool has_trunk_tests(Transaction& db, const std::string& platform) {
  return db.exists("SELECT 1 FROM trunk_tests WHERE project = ?1 AND platform = ?2 LIMIT 1", platform);
}

TestSet tests_new_to_trunk(Transaction& db, const std::string& platform, TestSet tests) {
  const auto blocks = load_blocks(db, platform, tests);
  std::erase_if(
      tests, [&](TestId test) { return (blocks.at(test.value / tests_per_block)[byte_of(test)] & bit_of(test)) != 0; });
  return tests.empty() || has_trunk_tests(db, platform) ? tests : TestSet{};
}

}  // namespace deflake::storage
