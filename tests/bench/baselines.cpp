#include "tests/bench/baselines.hpp"

#include <filesystem>

#include <SQLiteCpp/SQLiteCpp.h>
#include <SQLiteCpp/VariadicBind.h>

#include "reports/read.hpp"
#include "tests/bench/server.hpp"

namespace deflake::bench {
namespace {

SQLite::Database open_durable(const std::filesystem::path& file) {
  SQLite::Database db{file.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE};
  db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768");
  return db;
}

}  // namespace

std::function<double(int runs)> row_store_rate(const std::filesystem::path& file) {
  const auto db = std::make_shared<SQLite::Database>(open_durable(file));
  db->exec(
      "CREATE TABLE tests (id INTEGER PRIMARY KEY, name TEXT UNIQUE);"
      "CREATE TABLE results (run INTEGER, test INTEGER, failed INTEGER, milliseconds INTEGER);"
      "CREATE INDEX by_test ON results (test, run); CREATE INDEX by_run ON results (run)");
  const auto workload = std::make_shared<Workload>();
  SQLite::Statement add_test{*db, "INSERT INTO tests (name) VALUES (?)"};
  db->exec("BEGIN");
  for (int test = 0; test < Workload::tests; ++test) {
    add_test.bind(1, workload->name(test));
    add_test.exec();
    add_test.reset();
  }
  db->exec("COMMIT");
  return [db, workload, number = 0](int runs) mutable {
    SQLite::Statement add{*db, "INSERT INTO results VALUES (?, (SELECT id FROM tests WHERE name = ?), ?, ?)"};
    double seconds = 0;
    for (const int end = number + runs; number < end; ++number) {
      seconds += seconds_for([&, run = workload->next()] {
        db->exec("BEGIN IMMEDIATE");
        for (const auto& [test, milliseconds, failed] : run.results) {
          SQLite::bind(add, number, workload->name(test), failed ? 1 : 0, milliseconds);
          add.exec();
          add.reset();
        }
        db->exec("COMMIT");
      });
    }
    return runs * Workload::shard_size / seconds;
  };
}

double bare_commit_rate(const std::filesystem::path& file, int commits) {
  auto db = open_durable(file);
  db.exec("CREATE TABLE runs (id INTEGER PRIMARY KEY, results BLOB)");
  SQLite::Statement add{db, "INSERT INTO runs (results) VALUES (randomblob(200))"};
  return commits / seconds_for([&] {
           for (int number = 0; number < commits; ++number) {
             add.exec();
             add.reset();
           }
         });
}

double parsing_rate(int runs) {
  Workload workload;
  double seconds = 0;
  for (int number = 0; number < runs; ++number) {
    auto body = workload.junit(workload.next());
    seconds += seconds_for([&] { reports::read_upload(std::move(body), {}).value(); });
  }
  return runs * Workload::shard_size / seconds;
}

}  // namespace deflake::bench
