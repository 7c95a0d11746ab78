#include "storage/runs/test_sets.hpp"

#include "storage/packing.hpp"

namespace deflake::storage {
namespace {

using SharedSet = std::shared_ptr<const TestSet>;

std::size_t cached_size_of(const SharedSet& tests) {
  constexpr std::size_t overhead = 20;  // Of an entry, counted in members.
  return tests->size() + overhead;
}

// A writer's go to the caches only when it has committed.
SetCache& cache_to_fill(Transaction& db) {
  if (db.is_reading()) return db.caches().sets;
  if (!db.uncommitted_sets) {
    db.uncommitted_sets = std::make_shared<SetCache>(Caches::max_set_members);
    db.after_commit([own = db.uncommitted_sets, &all = db.caches().sets] { own->move_to(all, cached_size_of); });
  }
  return *db.uncommitted_sets;
}

}  // namespace

std::optional<TestSetId> store_test_set(Transaction& db, const TestSet& tests) {
  if (tests.empty()) return std::nullopt;
  const auto gaps = encode_gaps(tests);
  const auto digest = digest_of(gaps);
  const auto find = [&] {
    return db.scalar<TestSetId>("SELECT id FROM test_sets WHERE project = ?1 AND digest = ?2", digest);
  };
  const auto known = db.recall("test_sets", find, digest.high, digest.low);
  const auto id = known ? *known : ++db.project.last_test_set;
  if (!known)
    db.execute("INSERT INTO test_sets VALUES (?1, ?2, ?3, ?4, ?5, ?6)", id, digest, tests.front(), tests.back(),
               Blob{pack_text(gaps)});
  db.execute(
      "INSERT INTO set_uses VALUES (?1, ?2, ?3) ON CONFLICT (project, test_set) DO UPDATE SET run = ?3 "
      "WHERE set_uses.run <> ?3",
      id, db.project.last_run);
  return id;
}

SharedSet load_test_set(Transaction& db, TestSetId id) {
  const std::pair key{db.project.id, id};
  if (auto known = db.caches().sets.find(key)) return std::move(*known);
  if (auto known = db.uncommitted_sets ? db.uncommitted_sets->find(key) : std::nullopt) return std::move(*known);
  const auto packed = db.scalar<Blob>("SELECT members FROM test_sets WHERE project = ?1 AND id = ?2", id);
  if (!packed) throw StorageError{fmt::format("test set {} is missing", id)};
  ++work_done.sets_decoded;
  auto tests = std::make_shared<const TestSet>(unpack_test_set(packed->bytes));
  cache_to_fill(db).keep(key, tests, cached_size_of(tests));
  return tests;
}

}  // namespace deflake::storage
