#pragma once

#include "client/process.hpp"

namespace deflake::client {

// The test command, run once.
struct Invocation {
  int exit_code = 0;
  bool timed_out = false;
  Seconds took{};
  std::vector<File> files;   // The reports that it wrote.
  runners::Account account;  // What its reports cannot tell.
  // The command is its runner and nothing more, and the exit code is that of failed tests, with no other check behind.
  bool exit_is_plain = false;
  // Some of its tests can be run again with no later step of the command going ahead on the strength of them.
  bool can_retry_alone = false;
  bool started_others = true;  // It ran other programs, or may have.
  std::int64_t launches = 0;   // Of its runner, as far as the launch folder shows them.
  Words in_workspace;          // Those of `files` that another invocation would overwrite.
  Words outputs;               // The user's other files that it would, as paths, folders or globs.
  std::string output;          // Its end, where it was not shown.

  // Its results. Their `problems` have all that went wrong outside a test, an unexplained exit code included.
  Report read(const Parameters& run) const;
};

struct Manner {
  bool background = false;                       // Its output is kept, and not shown.
  std::function<bool()> is_overdue;              // It is then killed.
  bool only_until_report = false;                // What a script does after its tests may take any time.
  std::map<std::string, std::string> variables;  // Each launch gets these too,
  Words launcher;                                // and these words before its own.
};

// What the first invocation left for the user, kept aside while the command runs again. It is put back at the end.
class KeptOutputs {
 public:
  explicit KeptOutputs(const Invocation& first) : first_{first} {}
  KeptOutputs(const KeptOutputs&) = delete;
  KeptOutputs& operator=(const KeptOutputs&) = delete;
  ~KeptOutputs();

  // Before each later invocation.
  void keep();

 private:
  const Invocation& first_;
  std::optional<std::vector<File>> files_;
};

Invocation carry_out(const runners::Plan& plan, const fs::path& scratch, const Manner& manner);

}  // namespace deflake::client
