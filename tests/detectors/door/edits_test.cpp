#include "detectors/door/edits.hpp"

#include "tests/support/catch.hpp"
#include "util/names.hpp"

namespace deflake::detectors {
namespace {

using Names = std::vector<std::string>;

ChangedFile changed(const std::string& old_path, std::string_view before, const std::string& new_path,
                    std::string_view after) {
  return {old_path, new_path, outline_of(old_path, before), outline_of(new_path, after)};
}

// From "a.py:x".
std::vector<Test> in_files(const Names& names) {
  std::vector<Test> tests;
  for (const auto& name : names) {
    const auto file = name.substr(0, name.find(':'));
    tests.push_back({{}, file, name.substr(file.size() + 1), file});
  }
  return tests;
}

std::string edits_in(const std::vector<ChangedFile>& files, const Names& tests) {
  Names words;
  for (const auto& edit : find_edits(in_files(tests), files)) words.emplace_back(edit ? name_of(*edit) : "-");
  return join(words, " ");
}

Names renames_in(const std::vector<ChangedFile>& files, const Names& gone, const Names& arrived) {
  Names found;
  for (const auto& [from, to] : find_renames(in_files(gone), in_files(arrived), files))
    found.push_back(fmt::format("{}:{} {}:{}", from.file, from.name, to.file, to.name));
  return found;
}

constexpr auto two_tests = "def x(): one()\ndef y(): two()\n";

}  // namespace

TEST_CASE("only a test's own lines make it edited") {
  const auto after = [](std::string_view text) {
    return edits_in({changed("a.py", two_tests, "a.py", text)}, {"a.py:x", "a.py:y[1]", "a.py:z", "b.py:x"});
  };
  CHECK(after("def y(): two()\n\n\ndef x(): one()\ndef z(): pass") == "- - new -");
  CHECK(after("def x(): one()\n@slow\ndef y(): two()") == "- edited - -");
  CHECK(after("import os\ndef x(): one()\ndef y(): two()") == "- - in_edited_file -");
  CHECK(after("def x(): one()\ndef y(): two()\ndef helper(): pass") == "- - in_edited_file -");
}

TEST_CASE("a test that moves to another file as it is, is not edited") {
  const std::vector files{changed("a.py", two_tests, "a.py", "def x(): one()"),
                          changed("", "", "b.py", "def y(): two()")};
  CHECK(edits_in(files, {"a.py:x", "b.py:y"}) == "- -");
  CHECK(may_rename(files));
  CHECK(renames_in(files, {"a.py:y"}, {"b.py:y"}) == Names{"a.py:y b.py:y"});
}

TEST_CASE("a test keeps its past through a renamed file, even if it is edited") {
  const std::vector files{changed("a.py", two_tests, "b.py", "def x(): one()\ndef y(): three()")};
  CHECK(renames_in(files, {"a.py:x", "a.py:y", "a.py:made", "c.py:x"}, {"b.py:x", "b.py:y", "b.py:made"}) ==
        Names{"a.py:x b.py:x", "a.py:y b.py:y", "a.py:made b.py:made"});
  CHECK(edits_in(files, {"b.py:x", "b.py:y"}) == "- edited");
}

TEST_CASE("a new name is a rename only with a body that no other has") {
  const auto after = [](std::string_view before, std::string_view text, const Names& gone, const Names& arrived) {
    return renames_in({changed("a.py", before, "a.py", text)}, gone, arrived);
  };
  CHECK(after(two_tests, "def z(): one()", {"a.py:x[1]", "a.py:x[2]", "a.py:y"}, {"a.py:z[2]", "a.py:z[3]"}) ==
        Names{"a.py:x[2] a.py:z[2]"});
  CHECK(after(two_tests, "def z(): one(1)", {"a.py:x"}, {"a.py:z"}).empty());
  CHECK(after(two_tests, "def z(): one()\ndef w(): one()", {"a.py:x"}, {"a.py:z", "a.py:w"}).empty());
  CHECK(after("def x(): one()\ndef y(): one()", "def z(): one()", {"a.py:x", "a.py:y"}, {"a.py:z"}).empty());
  // A copy, whose original another shard runs.
  CHECK(after(two_tests, "def x(): one()\ndef z(): one()", {"a.py:x"}, {"a.py:z"}).empty());
  CHECK(!may_rename(std::array{changed("a.py", two_tests, "a.py", "def x(): 1\ndef y(): 2\ndef z(): 3")}));
}

TEST_CASE("one body does not make one test where more than its name, its file or its class has changed") {
  const std::vector files{changed("a.py", two_tests, "", ""), changed("", "", "b.py", "def z(): one()")};
  CHECK(renames_in(files, {"a.py:x"}, {"b.py:z"}).empty());
  const auto in_class = [](std::string_view after) {
    const std::array file{changed("a.py", "class Old:\n db = 1\n def set_up(): a()\n def x(): b()", "a.py", after)};
    return find_renames(std::array{Test{{}, "a.Old", "x", "a.py"}}, std::array{Test{{}, "a.New", "x", "a.py"}}, file)
        .size();
  };
  CHECK(in_class("class New:\n db = 1\n def set_up(): a()\n def x(): b()") == 1);
  CHECK(in_class("class New:\n db = 2\n def set_up(): a()\n def x(): b()") == 0);
  CHECK(in_class("class New:\n db = 1\n def set_up(): c()\n def x(): b()") == 0);
}

}  // namespace deflake::detectors
