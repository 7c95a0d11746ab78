#include "storage/postgres/schema.hpp"

#include "util/text.hpp"

namespace deflake::storage {
namespace {

constexpr auto bookkeeping_tables = R"(
  CREATE TABLE deflake_schema (version BIGINT NOT NULL PRIMARY KEY);
  INSERT INTO deflake_schema VALUES (0);
  CREATE SEQUENCE project_ids;
)";

// One plan serves all projects, so it must suit the largest. Blobs are compressed already.
constexpr auto tune_columns = R"(
  DO $$ DECLARE each_one record; BEGIN
    FOR each_one IN SELECT attrelid::regclass AS relation, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
        WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND (attname = 'project' AND attoptions IS NULL OR atttypid = 'bytea'::regtype AND attstorage = 'x') LOOP
      EXECUTE format('ALTER TABLE %s ALTER %I SET %s', each_one.relation, each_one.attname,
                     CASE WHEN each_one.attname = 'project' THEN '(n_distinct = 1)' ELSE 'STORAGE EXTERNAL' END);
    END LOOP;
  END $$
)";

// Text is compared by its bytes, as in SQLite, whatever the database's locale.
std::string in_postgres_terms(std::string_view migration) {
  return replace_all(replace_all(migration, " WITHOUT ROWID", ""), " TEXT", R"( TEXT COLLATE "C")");
}

}  // namespace

Result<PostgresSchema> PostgresSchema::find(Connection& db) {
  std::optional<std::string> name;
  std::string encoding;
  if (auto rows = db.query("SELECT current_schema()::text, current_setting('server_encoding')"); rows.next())
    rows.read(name, encoding);
  if (encoding != "UTF8")
    return fail(Errc::unsupported, "its encoding is {}. Create the database with ENCODING 'UTF8'", encoding);
  if (!name) return fail(Errc::not_found, "no schema on its search_path exists and may be used by this role");
  return PostgresSchema{std::move(*name)};
}

std::int64_t PostgresSchema::lock_for(std::string_view name) const {
  return static_cast<std::int64_t>(digest_of(name_, name).low);
}

void PostgresSchema::lock_out_writers(Connection& db) const {
  db.execute("SET LOCAL lock_timeout = 0");
  db.execute("SELECT pg_advisory_xact_lock(?1)", values_of(lock_for("schema")));
}

// The lock is on the name and not on a row, so that it also covers a project that does not exist yet. PostgreSQL
// frees it only once the commit is visible, so a project's ids appear in their order.
void PostgresSchema::lock_project(Connection& db, const std::string& project) const {
  db.execute("SET LOCAL lock_timeout = '5s'");
  db.execute("SELECT pg_advisory_xact_lock(?1)", values_of(lock_for("project " + project)));
  db.execute("SELECT pg_advisory_xact_lock_shared(?1)", values_of(lock_for("schema")));
  db.execute("SET LOCAL lock_timeout = '2min'");
}

PostgresSchema::State PostgresSchema::state(Connection& db) {
  State state;
  if (auto rows = db.query("SELECT version, pg_relation_filenode(tableoid)::bigint FROM deflake_schema"); rows.next())
    rows.read(state.version, state.tables);
  return state;
}

std::int64_t PostgresSchema::version(Connection& db) {
  if (!db.query("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'deflake_schema'").next())
    return 0;
  return db.number("SELECT version FROM deflake_schema");
}

Result<void> PostgresSchema::migrate(Connection& db, std::span<const EmbeddedFile> migrations) {
  const auto current = version(db);
  if (current > std::ssize(migrations)) {
    return fail(Errc::unsupported,
                "it has schema version {}, from a newer deflake, and this one knows versions up to {}. "
                "Run the newer deflake",
                current, migrations.size());
  }
  if (current == 0) {
    if (db.query("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() LIMIT 1").next())
      return fail(Errc::unsupported, "it has another program's tables. Give deflake a database or a schema of its own");
    db.run_script(bookkeeping_tables);
  }
  for (const auto& migration : migrations.subspan(current)) {
    try {
      db.run_script(in_postgres_terms(migration.content) + "\n; UPDATE deflake_schema SET version = version + 1");
    } catch (const StorageError& error) {
      return fail(Errc::invalid, "migration {} failed and was undone: {}", migration.name, error.what());
    }
  }
  db.run_script("ALTER TABLE deflake_schema ADD COLUMN IF NOT EXISTS identity TEXT NOT NULL DEFAULT ''");
  db.run_script(tune_columns);
  return {};
}

}  // namespace deflake::storage
