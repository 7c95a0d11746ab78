#include "storage/sqlite/migrations.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t application_id = 0x64666C6B;  // "dflk"

// Every key starts with the project, and without statistics SQLite takes that column alone to leave ten rows, so it
// would read a whole project sooner than use an index. Fixed figures give every database the same plans: the project
// narrows nothing, each further column does, and a partial index is small.
constexpr std::string_view planner_statistics = R"(
  ANALYZE sqlite_schema;
  DELETE FROM sqlite_stat1;
  INSERT INTO sqlite_stat1
    SELECT t.name, iif(i.origin = 'pk' AND t.wr, t.name, i.name),
           iif(i.partial, '10000 10000', '1000000 1000000') || ' 20 10 5 3 2 2 2'
    FROM pragma_table_list t, pragma_index_list(t.name) i WHERE t.schema = 'main';
  ANALYZE sqlite_schema;
)";

}  // namespace

Result<std::int64_t> schema_version(Connection& db, std::int64_t known) {
  const auto version = db.number("PRAGMA user_version");
  const bool blank = version == 0 && db.number("SELECT count(*) FROM sqlite_schema") == 0;
  if (version > known) {
    return fail(Errc::unsupported,
                "it has schema version {}, from a newer deflake, and this one knows versions up to {}. "
                "Run the newer deflake, or name another file with --db",
                version, known);
  }
  if (!blank && db.number("PRAGMA application_id") != application_id) {
    return fail(Errc::unsupported, "it is another program's database. Name another file with --db");
  }
  return version;
}

Result<void> migrate(Connection& db, std::span<const EmbeddedFile> migrations) {
  const auto current = schema_version(db, std::ssize(migrations));
  if (!current) return fail(current.error());
  for (auto version = *current + 1; version <= std::ssize(migrations); ++version) {
    const auto& migration = migrations[version - 1];
    if (!migration.name.starts_with(fmt::format("{:04}_", version))) {
      return fail(Errc::invalid, "migration {} is out of sequence: expected number {}", migration.name, version);
    }
    try {
      db.run_script(
          fmt::format("BEGIN IMMEDIATE;\n{}\n;{}PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT;",
                      migration.content, planner_statistics, application_id, version));
    } catch (const StorageError& error) {
      db.roll_back();
      return fail(Errc::invalid, "migration {} failed and was undone: {}", migration.name, error.what());
    }
  }
  return {};
}

}  // namespace deflake::storage
