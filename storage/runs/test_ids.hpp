#pragma once

#include "model/runs/report.hpp"
#include "storage/database.hpp"

// Giving tests their ids, and dropping them, through a dictionary in memory.
namespace deflake::storage {

// It holds views of the executions that it was made from.
struct IdentifiedTests {
  struct Added {
    TestId id;
    Digest digest;
    const Execution* execution;
    const std::string* folder;
  };

  // What changes in a test that is stored, or among the added.
  struct Change {
    std::optional<std::string> file;
    std::optional<std::string> selector;
    std::optional<std::string> folder;
  };

  std::vector<TestId> ids;                 // Of each execution's test.
  std::vector<std::size_t> first_vouched;  // The index of an execution of each test that no trusted run had before.
  bool trusted = false;
  std::vector<Added> added;  // In the order of their ids.
  std::map<TestId, Change> changed;
  std::shared_ptr<std::set<std::string>> folders;
  std::shared_ptr<TestDictionary> news;  // For the dictionary.
};

// Writes nothing, but takes ids from `db.project` for the tests that are new.
// From a trusted source, a known test takes a file and selector that it lacked, and a failing one takes the newest:
// following every pass would rewrite each row on each run wherever paths hold a build number. Its first word also
// replaces whatever untrusted uploads said of a test.
// A test without a folder takes the first that a trusted run names. From then on, a namesake elsewhere is another test.
IdentifiedTests identify_tests(Transaction& db, std::span<const Execution> executions, const Run& run);

void save_tests(Transaction& db, const IdentifiedTests& tests);
// As they will be once they are saved.
std::map<TestId, Test> find_tests(Transaction& db, const TestSet& ids, const IdentifiedTests& unsaved);

void drop_tests(Transaction& db, const std::vector<TestId>& tests);

}  // namespace deflake::storage
