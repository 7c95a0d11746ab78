#include "storage/tests.hpp"

#include "model/pytorch.hpp"
#include "model/text.hpp"
#include "storage/caches.hpp"

namespace deflake::storage {
namespace {

template <class... Args>
std::vector<Test> select_tests(Transaction& db, std::string_view where, const Args&... args) {
  std::vector<Test> tests;
  const auto sql = fmt::format("SELECT id, suite, name, file, selector FROM tests WHERE project = ?1 AND {}", where);
  for (auto rows = db.query(sql, args...); rows.next();) {
    auto& test = tests.emplace_back();
    rows.read(test.id, test.suite, test.name, test.file, test.selector);
  }
  return tests;
}

KnownTest find_or_add(Transaction& db, const Digest& digest, const Execution& execution, bool trusted) {
  KnownTest known;
  if (auto rows = db.query(
          "SELECT id, file <> '', selector <> '', vouched FROM tests WHERE project = ?1 AND digest = ?2", digest);
      rows.next()) {
    rows.read(known.id, known.has_file, known.has_selector, known.vouched);
    return known;
  }
  known = {++db.project.last_test, !execution.file.empty(), !execution.selector.empty(), trusted};
  db.execute("INSERT INTO tests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)", known.id, digest, execution.suite,
             execution.name, execution.file, execution.selector, trusted);
  return known;
}

bool tells_more(const Execution& execution, const KnownTest& known) {
  const bool failed = execution.outcome == Outcome::failed;
  return !known.vouched || (!execution.file.empty() && (failed || !known.has_file)) ||
         (!execution.selector.empty() && (failed || !known.has_selector));
}

KnownTest relocate(Transaction& db, KnownTest known, const Execution& execution) {
  if (!known.vouched) {
    db.execute("UPDATE tests SET file = '', selector = '', vouched = 1 WHERE project = ?1 AND id = ?2 AND vouched = 0",
               known.id);
    known = {known.id};
  }
  db.execute(
      "UPDATE tests SET file = coalesce(nullif(?3, ''), file), selector = coalesce(nullif(?4, ''), selector) "
      "WHERE project = ?1 AND id = ?2",
      known.id, execution.file, execution.selector);
  return {known.id, known.has_file || !execution.file.empty(), known.has_selector || !execution.selector.empty(), true};
}

// Nearly every lookup misses the processor's cache. With nothing between them, many wait for memory at once.
constexpr std::size_t lookups_at_once = 256;

void look_up(const TestDictionary& cached, std::span<const Execution> executions, std::span<Digest> digests,
             std::span<KnownTest> found) {
  const auto count = std::min(executions.size(), digests.size());
  for (std::size_t at = 0; at < count; ++at) digests[at] = digest_of(executions[at].suite, executions[at].name);
  for (std::size_t at = 0; at < count; ++at) {
    const auto entry = cached.find(digests[at]);
    found[at] = entry == cached.end() ? KnownTest{} : entry->second;
  }
}

void publish(Caches& caches, ProjectId project, const TestDictionary& fresh) {
  if (caches.tests + fresh.size() > Caches::max_tests) {
    caches.dictionaries.clear();
    caches.tests = 0;
  }
  auto& dictionary = caches.dictionaries[project];
  for (const auto& [digest, known] : fresh) caches.tests += dictionary.insert_or_assign(digest, known).second ? 1 : 0;
}

}  // namespace

std::vector<TestId> identify_tests(Transaction& db, std::span<const Execution> executions, bool trusted) {
  const auto& cached = db.caches().dictionaries[db.project.id];
  const auto fresh = std::make_shared<TestDictionary>();
  std::vector<TestId> ids;
  ids.reserve(executions.size());
  std::array<Digest, lookups_at_once> digests;
  std::array<KnownTest, lookups_at_once> found;
  for (const auto& execution : executions) {
    const auto place = ids.size() % lookups_at_once;
    if (place == 0) look_up(cached, executions.subspan(ids.size()), digests, found);
    const auto& digest = digests[place];
    auto known = found[place];
    if (known.id == 0) {
      auto& slot = (*fresh)[digest];
      if (slot.id == 0) slot = find_or_add(db, digest, execution, trusted);
      known = slot;
    }
    if (trusted && tells_more(execution, known)) (*fresh)[digest] = relocate(db, known, execution);
    ids.push_back(known.id);
  }
  db.after_commit([&caches = db.caches(), project = db.project.id, fresh] { publish(caches, project, *fresh); });
  return ids;
}

std::optional<Test> find_test(Transaction& db, TestId id) { return first_of(select_tests(db, "id = ?2", id)); }

std::optional<Test> find_test(Transaction& db, const std::string& suite, const std::string& name) {
  return first_of(select_tests(db, "digest = ?2", digest_of(suite, name)));
}

std::vector<Test> search_tests(Transaction& db, const std::string& text, const PageRequest& page) {
  std::string pattern = "%";
  for (const char c : to_lower(text)) {
    if (c == '%' || c == '_' || c == '!') pattern += '!';
    pattern += c;
  }
  return select_tests(db,
                      "id > ?2 AND vouched = 1 AND (lower(suite) LIKE ?3 ESCAPE '!' OR lower(name) LIKE ?3 ESCAPE '!') "
                      "ORDER BY id LIMIT ?4",
                      page.after.value_or(0), pattern + "%", page.limit + 1);
}

std::vector<Test> tests_matching(Transaction& db, const TestPattern& pattern) {
  std::vector<Test> tests;
  Test test;
  for (auto rows = db.query("SELECT id, suite, name, file, selector FROM tests WHERE project = ?1 AND vouched = 1");
       rows.next();) {
    rows.read(test.id, test.suite, test.name, test.file, test.selector);
    if (pattern.matches(test)) tests.push_back(test);
  }
  return tests;
}

std::vector<Test> tests_named(Transaction& db, const std::string& name) {
  return select_tests(db, "substr(name, 1, 48) = substr(?2, 1, 48) AND name = ?2 AND vouched = 1 ORDER BY id LIMIT 5",
                      name);
}

std::vector<Test> tests_beginning(Transaction& db, const std::optional<std::string>& suite, const std::string& stem) {
  constexpr std::string_view last_character = "\xF4\x8F\xBF\xBF";
  auto tests = select_tests(
      db,
      "substr(name, 1, 48) BETWEEN substr(?2, 1, 48) AND substr(?2, 1, 48) || ?3 AND suite = coalesce(?4, suite) "
      "AND vouched = 1 LIMIT 5000",
      stem, last_character, suite);
  std::erase_if(tests, [&](const Test& test) { return !test.name.starts_with(stem); });
  return tests;
}

std::vector<Test> tests_matching_as_pytorch(Transaction& db, const Test& listed) {
  auto tests = tests_beginning(db, std::nullopt, listed.name);
  std::erase_if(tests, [&](const Test& test) { return !matches_as_pytorch(listed, test.suite, test.name); });
  return tests;
}

void for_each_test(Transaction& db, TestId first, TestId last, const std::function<void(const Test&)>& use) {
  Test test;
  for (auto rows =
           db.query("SELECT id, suite, name, file FROM tests WHERE project = ?1 AND id BETWEEN ?2 AND ?3", first, last);
       rows.next();) {
    rows.read(test.id, test.suite, test.name, test.file);
    use(test);
  }
}

}  // namespace deflake::storage
