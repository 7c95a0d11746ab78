#pragma once

#include <deque>

#include "reports/console.hpp"

namespace deflake::reports {

// What the console says of one node id. Its parts repeat and contradict each other, so each is kept apart.
struct PytestEntry {
  std::string_view node_id;
  std::vector<std::string_view> progress;  // The words of -v: PASSED, RERUN, FAILED…
  std::vector<std::string_view> summary;   // The words of the short summary.
  std::string_view message;                // From the summary, where it may be cut to the terminal's width.
};

// One run of pytest, from its header to its closing line.
struct PytestSession {
  std::deque<PytestEntry> entries;
  std::map<std::string_view, PytestEntry*> by_node_id;
  // The sections of FAILURES and ERRORS by their titles, such as "TestA.test_b[1]".
  std::multimap<std::string_view, std::string_view> tracebacks;
  std::string environment;  // The interpreter and the root folder.
  std::optional<std::int64_t> repeat;
  bool stopped_early = false;
  Summary closing;

  PytestEntry& entry(std::string_view node_id);
};

// Settles what really ran, and adds it.
void add_pytest_session(PytestSession& session, Builder& out);

}  // namespace deflake::reports
