#include "storage/runs/test_sets.hpp"

#include "storage/packing.hpp"

namespace deflake::storage {

std::optional<TestSetId> store_test_set(Transaction& db, const TestSet& tests) {
  if (tests.empty()) return std::nullopt;
  const auto gaps = encode_gaps(tests);
  const auto digest = digest_of(gaps);
  const auto known = db.scalar<TestSetId>("SELECT id FROM test_sets WHERE project = ?1 AND digest = ?2", digest);
  const auto id = known ? *known : ++db.project.last_test_set;
  if (!known)
    db.execute("INSERT INTO test_sets VALUES (?1, ?2, ?3, ?4, ?5, ?6)", id, digest, tests.front(), tests.back(),
               Blob{pack_text(gaps)});
  db.execute("INSERT INTO set_uses VALUES (?1, ?2, ?3) ON CONFLICT (project, test_set) DO UPDATE SET run = ?3", id,
             db.project.last_run);
  return id;
}

std::shared_ptr<const TestSet> load_test_set(Transaction& db, TestSetId id) {
  auto& caches = db.caches();
  const std::pair key{db.project.id, id};
  {
    const std::scoped_lock lock{caches.sets_mutex};
    if (const auto found = caches.sets.find(key); found != caches.sets.end()) return found->second;
  }
  const auto packed = db.scalar<Blob>("SELECT members FROM test_sets WHERE project = ?1 AND id = ?2", id);
  if (!packed) throw StorageError{fmt::format("test set {} is missing", id)};
  auto tests = std::make_shared<const TestSet>(unpack_test_set(packed->bytes));
  db.after_commit([&caches, key, tests] {
    const std::scoped_lock lock{caches.sets_mutex};
    if (caches.set_members > Caches::max_set_members) {
      caches.sets.clear();
      caches.set_members = 0;
    }
    constexpr std::size_t overhead = 20;  // Of an entry, counted in members.
    if (caches.sets.emplace(key, tests).second) caches.set_members += tests->size() + overhead;
  });
  return tests;
}

}  // namespace deflake::storage
