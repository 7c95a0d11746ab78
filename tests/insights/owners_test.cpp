#include "insights/owners.hpp"

#include <string>

#include "insights/ranking.hpp"
#include "tests/support/catch.hpp"
#include "util/text.hpp"

namespace deflake::insights {
namespace {

bool matches(const std::string& pattern, const std::string& file) {
  return !CodeOwners{pattern + " @a", ""}.of({.file = file}).empty();
}

TEST_CASE("CODEOWNERS patterns match as GitHub's do") {
  const auto [pattern, file, expected] = GENERATE(table<std::string, std::string, bool>({
      {"*", "a/b.py", true},
      {"*.py", "a/b.py", true},
      {"*.py", "a/b.pyc", false},
      {"apps/", "x/apps/y/z.js", true},
      {"apps/", "x/apps", false},
      {"/docs/", "x/docs/a", false},
      {"docs/*", "docs/a.md", true},
      {"docs/*", "docs/deep/a.md", false},
      {"/src/db", "./src/db/a.go", true},
      {"/src/db", "src/dbx/a.go", false},
      {"**/logs", "a/b/logs/c", true},
      {"a/**/z.py", "a/z.py", true},
      {"a/**/z.py", "a/b/c/z.py", true},
      {R"(/my\ tests/)", "my tests/a.py", true},
      {"/tests/", "/home/runner/work/shop/tests/a.py", true},
      {"/tests/", R"(C:\build\tests\a.cs)", true},
  }));
  CAPTURE(pattern, file);
  CHECK(matches(pattern, file) == expected);
}

TEST_CASE("the last rule of each section counts, and a test without a file is placed by its suite") {
  CodeOwners owners{
      "* @all\n/a/ @a # why\n/a/free/\n/src/test/java/com/shop/ @java\n/pkg/db/ @go\n[Docs][2] @docs\n*.md\n", ""};
  CHECK(owners.of({.file = "a/x.md"}) == Owners{"@a", "@docs"});
  CHECK(owners.of({.file = "a/free/x.py"}).empty());
  CHECK(owners.of({.suite = "a.test_x.TestX"}) == Owners{"@a"});
  CHECK(owners.of({.suite = "com.shop.CartTest$Nested"}) == Owners{"@java"});
  CHECK(owners.of({.suite = "example.com/shop/pkg/db"}) == Owners{"@go"});
}

TEST_CASE("a family is the name without its parameters") {
  const auto [name, parts] = GENERATE(table<std::string, std::string>({
      {"test_a[1-x]", "test_a|1|x"},
      {"adds(int)[2]", "adds(int)|2"},
      {"Add(1, 2)", "Add|1|2"},
      {"TestA/b/c", "TestA|b|c"},
      {"test_add_cuda_float16", "test_add|cuda|float16"},
      {"test_cuda_graphs", "test_cuda_graphs"},
      {"adds()", "adds()"},
      {"e2e.[sig-auth] logs in [Suite:x]", "e2e.[sig-auth] logs in [Suite:x]"},
      {"reads a/b (twice)", "reads a/b (twice)"},
  }));
  auto [stem, values] = family_of(name);
  values.insert(values.begin(), stem);
  CHECK(join(values, "|") == parts);
}

}  // namespace

}  // namespace deflake::insights
