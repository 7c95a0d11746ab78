#include "storage/database.hpp"

#include <atomic>
#include <thread>

#include "storage/projects/projects.hpp"
#include "storage/runs/test_ids.hpp"
#include "storage/runs/test_sets.hpp"
#include "storage/sqlite/connection.hpp"
#include "storage/sqlite/migrations.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace deflake::storage {
namespace {

using testing::Scratch;

TEST_CASE("a new file is durable and can give space back") {
  const Scratch scratch;
  const auto database = Database::open(scratch.database_file()).value();
  Transaction db{*database, Access::write};
  CHECK(db.connection().query("PRAGMA journal_mode").scalar<std::string>() == "wal");
  CHECK(db.connection().query("PRAGMA synchronous").scalar<int>() == 2);
  CHECK(db.connection().query("PRAGMA auto_vacuum").scalar<int>() == 2);
}

TEST_CASE("ids that a rollback gives out again are not remembered") {
  const Scratch scratch;
  const auto database = scratch.open();
  const auto store = [&](const std::vector<Execution>& executions, const TestSet& set, bool commit) {
    Transaction db{*database, Access::write, "p"};
    open_or_create_project(db, "p");
    const auto tests = identify_tests(db, executions, {.by = {.trusted = true}});
    save_tests(db, tests);
    CHECK(*load_test_set(db, store_test_set(db, set).value()) == set);
    if (commit) db.commit();
    return tests.ids;
  };
  CHECK(store({{.name = "lost"}}, TestSet{TestId{1}}, false) == TestSet{TestId{1}});
  CHECK(store({{.name = "kept"}, {.name = "lost"}}, TestSet{TestId{1}, TestId{2}}, true) ==
        TestSet{TestId{1}, TestId{2}});
  CHECK(store({{.name = "lost"}, {.suite = "lo", .name = "st"}}, TestSet{TestId{2}, TestId{3}}, true) ==
        TestSet{TestId{2}, TestId{3}});
}

TEST_CASE("a reader neither waits for an open write nor sees it") {
  const Scratch scratch;
  const auto database = scratch.open();
  Transaction writer{*database, Access::write, "p"};
  open_or_create_project(writer, "p");
  {
    Transaction reader{*database, Access::read};
    CHECK_FALSE(open_project(reader, "p"));
  }
  writer.commit();
  Transaction reader{*database, Access::read};
  CHECK(open_project(reader, "p"));
}

TEST_CASE("values come back as they went in") {
  const Scratch scratch;
  const auto database = scratch.open();
  Transaction db{*database, Access::read};
  using namespace std::string_literals;
  for (const auto& text : {""s, "a\0b"s, "\xff\xfe"s, "\xef\xb7\x90"s,
                           "\xef\xb7\x90"
                           "00"s,
                           "\xed\xa0\x80 é ?1 $1"s}) {
    CHECK(db.query("SELECT ?2 WHERE ?1 = ?1", text).scalar<std::string>() == text);
    CHECK(db.query("SELECT ?2 AS bytes WHERE ?1 = ?1", Blob{text}).scalar<Blob>().value().bytes == text);
  }
  for (const std::int64_t number : {INT64_MIN, -10'000L, -1L, 0L, 9'999L, 100'000'000L, INT64_MAX})
    CHECK(db.query("SELECT sum(?2) WHERE ?1 = ?1", number).scalar<std::int64_t>() == number);
}

TEST_CASE("a write that fails leaves those that share its commit alone") {
  const Scratch scratch;
  const auto database = scratch.open();
  std::atomic<int> refused = 0;
  const auto write = [&](int number) {
    try {
      Transaction db{*database, Access::write_together, "p"};
      open_or_create_project(db, "p");
      const auto name = std::to_string(number);
      save_tests(db, identify_tests(db, std::vector<Execution>{{.name = name}}, {.by = {.trusted = true}}));
      if (number % 4 == 1) db.execute("UPDATE tests SET name = NULL WHERE project = ?1");
      if (number % 4 != 2) db.commit();
    } catch (const StorageError&) {
      ++refused;
    }
  };
  {
    std::vector<std::jthread> writers(40);
    for (int number = 0; number < std::ssize(writers); ++number) writers[number] = std::jthread{write, number};
  }
  Transaction db{*database, Access::read};
  REQUIRE(open_project(db, "p"));
  const auto names = db.query("SELECT name FROM tests WHERE project = ?1").column<std::string>();
  CHECK(refused == 10);
  CHECK(names.size() == 20);
  for (const auto& name : names) CHECK(std::stoi(name) % 4 % 3 == 0);
}

TEST_CASE("migrations apply in order, once, and whole or not at all") {
  const Scratch scratch;
  const auto connection = connect_to_file(scratch.database_file(), FileAccess::write);
  auto& db = *connection;
  std::vector<EmbeddedFile> migrations{{"0001_a.sql", "CREATE TABLE a (x); INSERT INTO a VALUES (1);"}};
  CHECK(migrate(db, migrations));

  migrations.push_back({"0002_b.sql", "INSERT INTO a VALUES (2); INSERT INTO missing VALUES (3);"});
  CHECK(migrate(db, migrations).error().detail == "migration 0002_b.sql failed and was undone: no such table: missing");
  CHECK(schema_version(db, 2).value() == 1);

  migrations.back().content = "INSERT INTO a VALUES (2); -- A closing comment";
  CHECK(migrate(db, migrations));
  CHECK(migrate(db, migrations));
  CHECK(db.query("SELECT x FROM a ORDER BY x").column<int>() == std::vector{1, 2});

  migrations.push_back({"0004_d.sql", ""});
  CHECK(migrate(db, migrations).error().detail == "migration 0004_d.sql is out of sequence: expected number 3");
}

}  // namespace
}  // namespace deflake::storage
