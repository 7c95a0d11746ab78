#include "storage/runs/test_ids.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

namespace deflake::storage {

// Another server may have set a flag since, but none is ever taken back.
struct KnownTest {
  TestId id;  // 0 where it is not known.
  bool has_file = false;
  bool has_selector = false;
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

 private:
  boost::unordered_flat_map<Digest, std::uint32_t, DigestHash> indexes_;
  std::size_t next_ = 0;
};

namespace {

// There is no telling which tests another server has dropped, so then the dictionary starts afresh.
std::shared_ptr<TestDictionary> dictionary_of(Transaction& db) {
  auto& caches = db.caches();
  const std::scoped_lock lock{caches.dictionaries_mutex};
  auto& dictionary = caches.dictionaries[db.project.id];
  if (!dictionary || dictionary->tests_dropped != db.project.tests_dropped) {
    if (dictionary) caches.tests -= std::min(caches.tests, dictionary->entries.size());
    dictionary = std::make_shared<TestDictionary>();
    dictionary->tests_dropped = db.project.tests_dropped;
  }
  return dictionary;
}

void publish(Caches& caches, TestDictionary& dictionary, const TestDictionary& fresh) {
  const auto before = dictionary.entries.size();
  for (const auto& [digest, known] : fresh.entries) dictionary[digest] = known;
  const std::scoped_lock lock{caches.dictionaries_mutex};
  caches.tests += dictionary.entries.size() - before;
  if (caches.tests <= Caches::max_tests) return;
  caches.dictionaries.clear();
  caches.tests = 0;
}

void load_tests(Transaction& db, TestDictionary& wanted) {
  std::vector<Digest> digests;
  digests.reserve(wanted.entries.size());
  for (const auto& [digest, known] : wanted.entries) digests.push_back(digest);
  db.query_in("SELECT digest, id, file <> '', selector <> '', vouched FROM tests WHERE project = ?1 AND digest IN",
              digests, [&](Rows& rows) {
                Digest digest;
                rows.read(digest);
                auto& known = wanted[digest];
                rows.read(known.id, known.has_file, known.has_selector, known.vouched);
              });
}

KnownTest add_test(Transaction& db, const Digest& digest, const Execution& execution, bool trusted) {
  db.execute("INSERT INTO tests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", ++db.project.last_test, digest,
             execution.suite, execution.name, execution.file, execution.selector, trusted);
  return {db.project.last_test, !execution.file.empty(), !execution.selector.empty(), trusted};
}

bool tells_more(const Execution& execution, const KnownTest& known) {
  const bool failed = execution.outcome == Outcome::failed;
  return !known.vouched || (!execution.file.empty() && (failed || !known.has_file)) ||
         (!execution.selector.empty() && (failed || !known.has_selector));
}

KnownTest relocate(Transaction& db, const KnownTest& known, const Execution& execution) {
  db.execute(
      "UPDATE tests SET vouched = 1, "
      "file = CASE WHEN vouched = 0 OR file = '' OR (?5 = 1 AND ?3 <> '') THEN ?3 ELSE file END, "
      "selector = CASE WHEN vouched = 0 OR selector = '' OR (?5 = 1 AND ?4 <> '') THEN ?4 ELSE selector END "
      "WHERE project = ?1 AND id = ?2",
      known.id, execution.file, execution.selector, execution.outcome == Outcome::failed);
  return {known.id, (known.vouched && known.has_file) || !execution.file.empty(),
          (known.vouched && known.has_selector) || !execution.selector.empty(), true};
}

}  // namespace

std::vector<TestId> identify_tests(Transaction& db, std::span<const Execution> executions, bool trusted) {
  const auto cached = dictionary_of(db);
  const auto fresh = std::make_shared<TestDictionary>();
  std::vector<TestId> ids(executions.size());  // 0 for those that need the database.
  std::string_view suite;
  auto suite_digest = digest_of(suite);
  for (std::size_t at = 0; at < executions.size(); ++at) {
    const auto& execution = executions[at];
    if (execution.suite.data() != suite.data() || execution.suite.size() != suite.size())
      suite_digest = digest_of(suite = execution.suite);
    const auto digest = digest_of(suite_digest, execution.name);
    const auto* known = cached->find(digest);
    if (known != nullptr && !(trusted && tells_more(execution, *known))) ids[at] = known->id;
    if (!ids[at]) (*fresh)[digest];
  }
  load_tests(db, *fresh);
  for (std::size_t at = 0; at < executions.size(); ++at) {
    if (ids[at]) continue;
    const auto& execution = executions[at];
    const auto digest = digest_of(execution.suite, execution.name);
    auto& known = (*fresh)[digest];
    if (!known.id) {
      known = add_test(db, digest, execution, trusted);
    } else if (trusted && tells_more(execution, known)) {
      known = relocate(db, known, execution);
    }
    ids[at] = known.id;
  }
  if (!fresh->entries.empty())
    db.after_commit([&caches = db.caches(), cached, fresh] { publish(caches, *cached, *fresh); });
  return ids;
}

void drop_tests(Transaction& db, const std::vector<TestId>& tests) {
  const auto dictionary = dictionary_of(db);
  db.query_in("SELECT digest FROM tests WHERE project = ?1 AND id IN", tests, [&](Rows& rows) {
    Digest digest;
    rows.read(digest);
    if (auto* known = dictionary->find(digest)) *known = {};
  });
  for (const auto test : tests) db.execute("DELETE FROM tests WHERE project = ?1 AND id = ?2", test);
  db.project.tests_dropped += std::ssize(tests);
  db.after_commit([dictionary, dropped = db.project.tests_dropped] { dictionary->tests_dropped = dropped; });
}

}  // namespace deflake::storage
