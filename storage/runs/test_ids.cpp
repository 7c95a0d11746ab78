#include "storage/runs/test_ids.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "model/runs/folder.hpp"
#include "storage/quarantine/patterns.hpp"
#include "storage/runs/tests.hpp"

namespace deflake::storage {

// Its texts are kept as hashes, 0 for none. Another server may have changed them since, but none is ever taken away.
struct KnownTest {
  TestId id;  // 0 where it is not known.
  std::uint32_t file = 0;
  std::uint32_t selector = 0;
  std::uint32_t folder = 0;
  bool vouched = false;
};

// Tests mostly come in the order in which they came before, so the entry after the last one found is tried first.
// That spares a lookup its miss of the processor's cache.
class TestDictionary {
 public:
  KnownTest* find(const Digest& digest) {
    if (next_ >= entries.size() || entries[next_].first != digest) {
      const auto found = indexes_.find(digest);
      if (found == indexes_.end()) return nullptr;
      next_ = found->second;
    }
    return &entries[next_++].second;
  }

  KnownTest& operator[](const Digest& digest) {
    if (auto* known = find(digest)) return *known;
    auto& added = entries.emplace_back(digest, KnownTest{}).second;
    indexes_.emplace(digest, static_cast<std::uint32_t>(entries.size() - 1));
    return added;
  }

  std::vector<std::pair<Digest, KnownTest>> entries;
  std::int64_t tests_dropped = 0;  // The project's count, for which the entries hold.
  std::mutex mutex;                // For one that is in the caches.

 private:
  boost::unordered_flat_map<Digest, std::uint32_t, DigestHash> indexes_;
  std::size_t next_ = 0;
};

namespace {

std::uint32_t hash_of(std::string_view text) {
  return text.empty() ? 0 : static_cast<std::uint32_t>(digest_of(text).low) | 1U;
}

struct TestFolder {
  explicit TestFolder(const std::string& text) : path{text}, hash{hash_of(path)} {}

  // A run that names no folder gets the first of all namesakes.
  bool has(const KnownTest& known) const { return known.id && (hash == 0 || hash == known.folder); }

  const std::string& path;
  std::uint32_t hash;
};

// There is no telling which tests another server has dropped, so then the dictionary starts afresh.
std::shared_ptr<TestDictionary> dictionary_of(Transaction& db) {
  auto& caches = db.caches();
  const std::scoped_lock lock{caches.dictionaries_mutex};
  auto& dictionary = caches.dictionaries[db.project.id];
  if (!dictionary || dictionary->tests_dropped != db.project.tests_dropped) {
    dictionary = std::make_shared<TestDictionary>();
    dictionary->tests_dropped = db.project.tests_dropped;
  }
  return dictionary;
}

void publish(Caches& caches, TestDictionary& dictionary, const TestDictionary& fresh) {
  std::unique_lock its_lock{dictionary.mutex};
  const auto before = dictionary.entries.size();
  for (const auto& [digest, known] : fresh.entries) dictionary[digest] = known;
  const auto added = dictionary.entries.size() - before;
  its_lock.unlock();
  const std::scoped_lock lock{caches.dictionaries_mutex};
  if ((caches.tests += added) <= Caches::max_tests) return;
  caches.dictionaries.clear();
  caches.tests = 0;
}

void load_tests(Transaction& db, TestDictionary& wanted) {
  std::vector<Digest> digests;
  digests.reserve(wanted.entries.size());
  for (const auto& [digest, known] : wanted.entries) digests.push_back(digest);
  std::string file;
  std::string selector;
  std::string folder;
  db.query_in("SELECT digest, id, file, selector, folder, vouched FROM tests WHERE project = ?1 AND digest IN", digests,
              [&](Rows& rows) {
                Digest digest;
                KnownTest known;
                rows.read(digest, known.id, file, selector, folder, known.vouched);
                wanted[digest] = {known.id, hash_of(file), hash_of(selector), hash_of(folder), known.vouched};
              });
}

bool replaces(const Execution& execution, std::string_view text, std::uint32_t known) {
  return !text.empty() && (known == 0 || (execution.outcome == Outcome::failed && hash_of(text) != known));
}

bool tells_more(const Execution& execution, const KnownTest& known) {
  return !known.vouched || replaces(execution, execution.file, known.file) ||
         replaces(execution, execution.selector, known.selector);
}

void relocate(KnownTest& known, const Execution& execution, const TestFolder& folder, IdentifiedTests::Change& change) {
  if (!known.vouched || replaces(execution, execution.file, known.file))
    known.file = hash_of(change.file.emplace(execution.file));
  if (!known.vouched || replaces(execution, execution.selector, known.selector))
    known.selector = hash_of(change.selector.emplace(execution.selector));
  if (!known.vouched && known.folder != folder.hash) known.folder = hash_of(change.folder.emplace());
  known.vouched = true;
}

// The first test of a suite and name has the digest of those two. That of a namesake in another folder covers its
// folder.
class Identifier {
 public:
  Identifier(Transaction& db, std::span<const Execution> executions, const Run& run)
      : db_{db}, executions_{executions}, run_{run}, ids_(executions.size()), base_{run.folder} {
    const auto has_folder = [](const Execution& execution) { return !execution.folder.empty(); };
    if (base_.empty() && std::ranges::any_of(executions, has_folder)) base_ = ".";
  }

  IdentifiedTests identify() {
    if (look_in_cache()) {
      load_tests(db_, *fresh_);
      load_namesakes();
      for (std::size_t at = 0; at < ids_.size(); ++at) {
        if (!ids_[at]) ids_[at] = find_or_add(at);
      }
    }
    found_.ids = std::move(ids_);
    found_.news = fresh_;
    return std::move(found_);
  }

 private:
  const TestFolder& folder_of(const Execution& execution) {
    if (!folder_ || execution.folder != relative_)
      folder_.emplace(*found_.folders->insert(folder_at(base_, relative_ = execution.folder)).first);
    return *folder_;
  }

  // Returns whether any is left for the database. A reader may find tests there that are newer than what it sees.
  bool look_in_cache() {
    const auto cached = dictionary_of(db_);
    const std::scoped_lock lock{cached->mutex};
    std::string_view suite;
    auto suite_digest = digest_of(suite);
    for (std::size_t at = 0; at < ids_.size(); ++at) {
      const auto& execution = executions_[at];
      if (execution.suite.data() != suite.data() || execution.suite.size() != suite.size())
        suite_digest = digest_of(suite = execution.suite);
      const auto digest = digest_of(suite_digest, execution.name);
      const auto& folder = folder_of(execution);
      const auto* known = cached->find(digest);
      if (known != nullptr && !folder.has(*known)) known = cached->find(digest_of(digest, folder.path));
      if (known != nullptr && known->id <= db_.project.last_test && !(run_.by.trusted && tells_more(execution, *known)))
        ids_[at] = known->id;
      if (!ids_[at]) (*fresh_)[digest];
    }
    return !fresh_->entries.empty();
  }

  // They are looked for even where the first is gone, as it may have expired.
  void load_namesakes() {
    TestDictionary namesakes;
    for (std::size_t at = 0; at < ids_.size(); ++at) {
      if (ids_[at]) continue;
      const auto& folder = folder_of(executions_[at]);
      const auto digest = digest_of(executions_[at].suite, executions_[at].name);
      if (folder.hash != 0 && !folder.has((*fresh_)[digest])) namesakes[digest_of(digest, folder.path)];
    }
    load_tests(db_, namesakes);
    for (const auto& [digest, known] : namesakes.entries) {
      if (known.id) (*fresh_)[digest] = known;
    }
  }

  // Whether a test that no trusted run has placed elsewhere is this folder's. A fork's or a developer's own run may
  // be anywhere, so it has that test for one of its folders and leaves it unplaced.
  bool claim(KnownTest& known, const TestFolder& folder) {
    if (known.folder != 0 && (known.vouched || !run_.by.trusted)) return false;
    if (!run_.by.trusted || run_.change.is_local())
      return borrowed_.try_emplace(known.id, folder.hash).first->second == folder.hash;
    found_.changed[known.id].folder = folder.path;
    known.folder = folder.hash;
    return true;
  }

  Digest digest_in(const TestFolder& folder, const Digest& first) {
    if (folder.hash == 0 || folder.has((*fresh_)[first])) return first;
    const auto own = digest_of(first, folder.path);
    if (fresh_->find(own) != nullptr) return own;
    auto& known = (*fresh_)[first];
    return !known.id || claim(known, folder) ? first : own;
  }

  TestId find_or_add(std::size_t at) {
    const auto& execution = executions_[at];
    const auto& folder = folder_of(execution);
    const auto digest = digest_in(folder, digest_of(execution.suite, execution.name));
    auto& known = (*fresh_)[digest];
    if (run_.by.trusted && !known.vouched) found_.first_vouched.push_back(at);
    if (!known.id) {
      known = {++db_.project.last_test, hash_of(execution.file), hash_of(execution.selector), folder.hash,
               run_.by.trusted};
      found_.added.push_back({known.id, digest, &execution, &folder.path});
    } else if (run_.by.trusted && tells_more(execution, known)) {
      relocate(known, execution, folder, found_.changed[known.id]);
    }
    return known.id;
  }

  Transaction& db_;
  std::span<const Execution> executions_;
  const Run& run_;
  std::vector<TestId> ids_;  // 0 for those that need the database.
  std::string base_;
  std::string_view relative_;
  std::optional<TestFolder> folder_;  // The last one asked for, which is `relative_` to `base_`.
  IdentifiedTests found_{.trusted = run_.by.trusted, .folders = std::make_shared<std::set<std::string>>()};
  std::shared_ptr<TestDictionary> fresh_ = std::make_shared<TestDictionary>();
  std::map<TestId, std::uint32_t> borrowed_;
};

}  // namespace

IdentifiedTests identify_tests(Transaction& db, std::span<const Execution> executions, const Run& run) {
  return Identifier{db, executions, run}.identify();
}

void save_tests(Transaction& db, const IdentifiedTests& tests) {
  if (tests.news->entries.empty()) return;
  TestSet touched;
  db.insert_all("tests (project, id, digest, suite, name, file, selector, vouched, folder)", tests.added,
                [&](const IdentifiedTests::Added& added) {
                  const auto& [id, digest, test, folder] = added;
                  if (tests.trusted) touched.push_back(id);
                  return values_of(id, digest, test->suite, test->name, test->file, test->selector, tests.trusted,
                                   *folder);
                });
  for (const auto& [id, change] : tests.changed) {
    touched.push_back(id);
    db.execute(
        "UPDATE tests SET vouched = 1, file = coalesce(?3, file), selector = coalesce(?4, selector), "
        "folder = coalesce(?5, folder) WHERE project = ?1 AND id = ?2",
        id, change.file, change.selector, change.folder);
  }
  match_tests(db, as_set(std::move(touched)));
  db.after_commit(
      [&caches = db.caches(), cached = dictionary_of(db), news = tests.news] { publish(caches, *cached, *news); });
}

std::map<TestId, Test> find_tests(Transaction& db, const TestSet& ids, const IdentifiedTests& unsaved) {
  const auto first_added = unsaved.added.empty() ? TestId::highest() : unsaved.added.front().id;
  const auto stored_end = std::ranges::lower_bound(ids, first_added);
  auto tests = find_tests(db, {ids.begin(), stored_end});
  for (const auto id : std::span{stored_end, ids.end()}) {
    const auto& added = unsaved.added.at(id.value - first_added.value);
    const auto& test = *added.execution;
    tests[id] = {id,
                 std::string{test.suite},
                 std::string{test.name},
                 std::string{test.file},
                 std::string{test.selector},
                 *added.folder};
  }
  for (auto& [id, test] : tests) {
    const auto change = unsaved.changed.find(id);
    if (change == unsaved.changed.end()) continue;
    test.file = change->second.file.value_or(test.file);
    test.selector = change->second.selector.value_or(test.selector);
    test.folder = change->second.folder.value_or(test.folder);
  }
  return tests;
}

void drop_tests(Transaction& db, const std::vector<TestId>& tests) {
  const auto dictionary = dictionary_of(db);
  db.query_in("SELECT digest FROM tests WHERE project = ?1 AND id IN", tests, [&](Rows& rows) {
    Digest digest;
    rows.read(digest);
    const std::scoped_lock lock{dictionary->mutex};
    if (auto* known = dictionary->find(digest)) *known = {};
  });
  db.execute_in("DELETE FROM tests WHERE project = ?1 AND id IN", tests);
  match_tests(db, tests);
  db.project.tests_dropped += std::ssize(tests);
  db.after_commit([&caches = db.caches(), dictionary, dropped = db.project.tests_dropped] {
    const std::scoped_lock lock{caches.dictionaries_mutex};
    dictionary->tests_dropped = dropped;
  });
}

}  // namespace deflake::storage
