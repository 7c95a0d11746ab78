#include "tests/bench/store.hpp"

#include <cstdlib>

#include "storage/postgres/connection.hpp"
#include "storage/sqlite/connection.hpp"

namespace deflake::bench {
namespace {

std::int64_t number(storage::Connection& db, std::string_view sql) {
  return db.query(sql).scalar<std::int64_t>().value_or(0);
}

}  // namespace

Store::Store(Engine engine, const std::filesystem::path& folder) : address{folder / "deflake.db"}, engine_{engine} {
  std::filesystem::create_directories(folder);
  if (engine == Engine::sqlite) return;
  const char* const url = std::getenv("DEFLAKE_TEST_POSTGRES");
  if (url == nullptr) throw std::runtime_error{"this part needs DEFLAKE_TEST_POSTGRES, which `make bench` sets"};
  storage::connect_to_postgres(url)->run_script(
      "DROP SCHEMA IF EXISTS deflake_bench CASCADE; CREATE SCHEMA deflake_bench");
  address = std::string{url} + "?options=-csearch_path%3Ddeflake_bench";
}

Store::Bytes Store::bytes() const {
  if (engine_ == Engine::sqlite) {
    const auto db = storage::connect_to_file(address, storage::FileAccess::read);
    const auto all = number(*db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    return {all, all - number(*db, "SELECT sum(pgsize) FROM dbstat WHERE name = 'samples'")};
  }
  const auto db = storage::connect_to_postgres(address);
  const auto all = number(*db,
                          "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
                          "WHERE relkind = 'r' AND relnamespace = 'deflake_bench'::regnamespace");
  return {all, all - number(*db, "SELECT pg_total_relation_size('samples')")};
}

std::int64_t Store::logged_bytes() const {
  return number(*storage::connect_to_postgres(address), "SELECT (pg_current_wal_lsn() - '0/0')::bigint");
}

}  // namespace deflake::bench
