#pragma once

#include "model/page.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

std::optional<Test> find_test(Transaction& db, TestId id);
std::optional<Test> find_test(Transaction& db, const std::string& suite, const std::string& name);
std::map<TestId, Test> find_tests(Transaction& db, const std::vector<TestId>& ids);

// Those that have `text`, which is ASCII in lower case, in their suite, name, file or selector, while `use` returns
// true.
void for_each_test_with(Transaction& db, const std::string& text, const std::function<bool(const Test&)>& use);
// One more than the page's limit.
std::vector<Test> list_tests(Transaction& db, const PageRequest& page);

std::vector<Test> tests_up_to(Transaction& db, TestId last);
// Each that a trusted run has had.
void for_each_test(Transaction& db, const std::function<void(const Test&)>& use);

// Those of a suite, or of any, whose names begin with `stem`, among a bounded number of names that begin much like it.
std::vector<Test> tests_beginning(Transaction& db, const std::optional<std::string>& suite, const std::string& stem);
std::vector<Test> tests_matching_as_pytorch(Transaction& db, const Test& listed);
// Each test in a range of ids, with its suite and file but not its name.
void for_each_suite_and_file(Transaction& db, TestId first, TestId last, const std::function<void(const Test&)>& use);
// A few of the tests with this name, in any suite.
constexpr std::int64_t most_tests_named = 5;
std::vector<Test> tests_named(Transaction& db, const std::string& name);

}  // namespace deflake::storage
