#pragma once

#include "client/connection.hpp"
#include "model/verdicts/client_list.hpp"

// Which test a person means by what they typed.
namespace deflake::client {

struct TypedTest {
  std::string text;  // A name, SUITE::NAME, a node id, or #N for the tests of an issue.
  std::optional<std::string> suite;
  std::string folder;  // Which of several namesakes.

  // What looks like a key may be a test's name as well, and then means that.
  std::optional<IssueName> issue() const { return parse_integer(text) ? std::nullopt : parse_issue_name(text); }
};

// Among the tests that the server knows.
Result<Test> find_test(Connection& connection, const TypedTest& typed);

// Among those that are listed on the platform.
Result<std::vector<Test>> find_listed(const ClientList& list, const TypedTest& typed, const std::string& platform);

// Among these. `where` completes "no test … is".
Result<Test> choose_test(const std::vector<Test>& tests, const TypedTest& typed, const std::string& where);

// From the text alone, where that seems to have a suite. Only running it shows whether the guess is right.
std::optional<Test> guess_test(const TypedTest& typed, bool has_suites);

}  // namespace deflake::client
