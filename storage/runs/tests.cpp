#include "storage/runs/tests.hpp"

#include "model/pytorch/naming.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t tests_at_once = 20'000;

constexpr std::string_view test_query =
    "SELECT id, suite, name, file, selector, folder FROM tests WHERE project = ?1 AND ";
const auto test_fields = [](Test& test) {
  return std::tie(test.id, test.suite, test.name, test.file, test.selector, test.folder);
};

template <class... Args>
std::vector<Test> select_tests(Transaction& db, std::string_view where, const Args&... args) {
  return db.all<Test>(test_fields, std::string{test_query}.append(where), args...);
}

}  // namespace

std::optional<Test> find_test(Transaction& db, TestId id) { return first_of(select_tests(db, "id = ?2", id)); }

std::optional<Test> find_test(Transaction& db, const std::string& suite, const std::string& name) {
  return first_of(select_tests(db, "digest = ?2", digest_of(suite, name)));
}

void for_each_test_with(Transaction& db, const std::string& text, const std::function<bool(const Test&)>& use) {
  static const auto sql = std::string{test_query} +
                          "id > ?2 AND vouched = 1 AND lower(suite || ' ' || name || ' ' || file || ' ' || selector) "
                          "LIKE ?3 ESCAPE '!' ORDER BY id LIMIT ?4";
  constexpr std::int64_t at_once = 1000;
  std::string pattern = "%";
  for (const char c : text) {
    if (c == '%' || c == '_' || c == '!') pattern += '!';
    pattern += c;
  }
  Test test;
  for (auto read = at_once; std::exchange(read, 0) == at_once;) {
    for (auto rows = db.query(sql, test.id, pattern + "%", at_once); rows.next(); ++read) {
      rows.read_tied(test_fields(test));
      if (!use(test)) return;
    }
  }
}

std::vector<Test> list_tests(Transaction& db, const PageRequest& page) {
  return select_tests(db, "id > ?2 AND vouched = 1 ORDER BY id LIMIT ?3", page.after.value_or(0), page.limit + 1);
}

void for_each_test(Transaction& db, const std::function<void(const Test&)>& use) {
  static const auto sql = std::string{test_query} + "id > ?2 AND vouched = 1 ORDER BY id LIMIT ?3";
  Test test;
  for (auto read = tests_at_once; std::exchange(read, 0) == tests_at_once;) {
    for (auto rows = db.query(sql, test.id, tests_at_once); rows.next(); ++read) {
      rows.read_tied(test_fields(test));
      use(test);
    }
  }
}

std::vector<Test> tests_up_to(Transaction& db, TestId last) {
  return select_tests(db, "id <= ?2 AND vouched = 1 ORDER BY id", last);
}

std::vector<Test> tests_named(Transaction& db, const std::string& name) {
  return select_tests(db, "substr(name, 1, 48) = substr(?2, 1, 48) AND name = ?2 AND vouched = 1 ORDER BY id LIMIT ?3",
                      name, most_tests_named);
}

std::vector<Test> tests_beginning(Transaction& db, const std::optional<std::string>& suite, const std::string& stem) {
  constexpr std::string_view last_character = "\xF4\x8F\xBF\xBF";
  auto tests = select_tests(
      db,
      "substr(name, 1, 48) BETWEEN substr(?2, 1, 48) AND substr(?2, 1, 48) || ?3 AND suite = coalesce(?4, suite) "
      "AND vouched = 1 ORDER BY substr(name, 1, 48), id LIMIT 5000",
      stem, last_character, suite);
  std::erase_if(tests, [&](const Test& test) { return !test.name.starts_with(stem); });
  return tests;
}

std::vector<Test> tests_matching_as_pytorch(Transaction& db, const Test& listed) {
  auto tests = tests_beginning(db, std::nullopt, listed.name);
  std::erase_if(tests, [&](const Test& test) { return !matches_as_pytorch(listed, test.suite, test.name); });
  return tests;
}

void for_each_suite_and_file(Transaction& db, TestId first, TestId last, const std::function<void(const Test&)>& use) {
  Test test{TestId{first.value - 1}};
  for (auto read = tests_at_once; std::exchange(read, 0) == tests_at_once;) {
    for (auto rows = db.query(
             "SELECT id, suite, file FROM tests WHERE project = ?1 AND id > ?2 AND id <= ?3 ORDER BY id LIMIT ?4",
             test.id, last, tests_at_once);
         rows.next(); ++read) {
      rows.read(test.id, test.suite, test.file);
      use(test);
    }
  }
}

std::map<TestId, Test> find_tests(Transaction& db, const std::vector<TestId>& ids) {
  std::map<TestId, Test> tests;
  db.query_in(std::string{test_query} + "id IN", ids, [&](Rows& rows) {
    Test test;
    rows.read_tied(test_fields(test));
    tests.emplace_hint(tests.end(), TestId{test.id}, std::move(test));
  });
  return tests;
}

}  // namespace deflake::storage
