#include "storage/database.hpp"

#include "storage/migrations.hpp"
#include "storage/projects.hpp"
#include "storage/test_sets.hpp"
#include "storage/tests.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace deflake::storage {
namespace {

using testing::Scratch;

TEST_CASE("a new database is durable and can give space back") {
  const Scratch scratch;
  const auto database = scratch.open();
  Transaction db{*database, Access::write};
  CHECK(db.connection().query("PRAGMA journal_mode").scalar<std::string>() == "wal");
  CHECK(db.connection().query("PRAGMA synchronous").scalar<int>() == 2);
  CHECK(db.connection().query("PRAGMA auto_vacuum").scalar<int>() == 2);
}

TEST_CASE("ids that a rollback gives out again are not remembered") {
  const Scratch scratch;
  const auto database = scratch.open();
  const auto store = [&](const std::vector<Execution>& executions, const TestSet& set, bool commit) {
    Transaction db{*database, Access::write};
    open_or_create_project(db, "p");
    auto ids = identify_tests(db, executions, true);
    CHECK(*load_test_set(db, store_test_set(db, set).value()) == set);
    if (commit) db.commit();
    return ids;
  };
  CHECK(store({{.name = "lost"}}, {1}, false) == TestSet{1});
  CHECK(store({{.name = "kept"}, {.name = "lost"}}, {1, 2}, true) == TestSet{1, 2});
  CHECK(store({{.name = "lost"}, {.suite = "lo", .name = "st"}}, {2, 3}, true) == TestSet{2, 3});
}

TEST_CASE("a reader neither waits for an open write nor sees it") {
  const Scratch scratch;
  const auto database = scratch.open();
  Transaction writer{*database, Access::write};
  open_or_create_project(writer, "p");
  {
    Transaction reader{*database, Access::read};
    CHECK_FALSE(open_project(reader, "p"));
  }
  writer.commit();
  Transaction reader{*database, Access::read};
  CHECK(open_project(reader, "p"));
}

TEST_CASE("migrations apply in order, once, and whole or not at all") {
  const Scratch scratch;
  Connection db{scratch.database_file(), Access::write};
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
