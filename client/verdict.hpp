#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/runs/counts.hpp"
#include "model/runs/report.hpp"
#include "model/verdicts/client_list.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::cli {

// A verdict as the client needs it, whoever gave it.
struct Verdict {
  struct Failure {
    std::string suite;
    std::string name;
    std::string variant;
    std::string cause;  // A word, as a newer server may have more of them.
    bool excused = false;
    std::string reason;
    std::string message;
    std::int64_t attempts_to_settle = 0;
    bool passed_only_alone = false;
    std::string url;
  };

  bool ok = false;
  Counts counts;
  std::vector<Failure> failures;
  std::vector<std::string> problems;
  std::vector<std::string> decisions;
  std::vector<std::string> warnings;
  std::string url;
  std::string json;  // The answer as it came.
};

// From the answer to an upload. Nullopt if it is none.
std::optional<Verdict> parse_verdict(const std::string& text);

// By the server's own rules, knowing only this run and the list, if there is one.
Verdict judge_offline(const Parameters& parameters, const Report& report, const std::optional<ClientList>& cached);

// To standard output, and to GitHub's step summary where there is one.
void show_verdict(const Verdict& verdict);

}  // namespace deflake::cli
