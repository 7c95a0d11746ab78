#pragma once

#include <filesystem>
#include <map>

#include "model/runs/test.hpp"

// What a runner is asked for, and what it answers. Nothing here starts a program or writes a file.
namespace deflake::runners {

using Words = std::vector<std::string>;

struct Selection {
  enum class Mode { all, only, except };
  Mode mode = Mode::all;
  std::vector<Test> tests;
  std::int64_t repeat = 1;  // With `only`, for a runner that `repeats`.

  bool is_only() const { return mode == Mode::only; }
  bool is_except() const { return mode == Mode::except && !tests.empty(); }
  bool is_all() const { return !is_only() && !is_except(); }
};

// What a runner may ask about the machine on which the tests run.
struct Machine {
  virtual ~Machine() = default;
  // "" where it is unset.
  virtual std::string variable(const std::string& name) const = 0;
  // The output of a query such as `go list`, unless it fails.
  virtual std::optional<std::string> output_of(const Words& words) const = 0;
  // These two read the file that a command's word would run.
  virtual std::string first_line_of(const std::string& program) const = 0;
  virtual bool holds_any(const std::string& program, const Words& texts) const = 0;
};

// Stands for the runner's word, where a script or `make` hides it. Its arguments are then added at the end.
constexpr std::size_t unseen = SIZE_MAX;

struct Task {
  const Words& words;       // The user's command.
  std::size_t runner_word;  // The runner's own arguments follow it.
  const Selection& selection;
  std::filesystem::path scratch;  // An empty folder, removed afterwards.
  bool add_report;                // The user has named none.
  const Machine& machine;
};

struct Launch {
  Words words;
  std::map<std::string, std::string> environment;  // Added to the client's.
};

struct Plan {
  std::vector<Launch> launches;                               // One after the other.
  std::map<std::string, std::string> files;                   // To write first, by path.
  Words folders;                                              // To make first.
  Words reports;                                              // Where they will be: paths, folders or globs.
  std::string output_report;                                  // If standard output is a report, the name to give it.
  std::string (*show_line)(std::string_view line) = nullptr;  // What a person is shown for a line of that report.
  std::vector<std::string_view> signs_of_crash;               // In standard output.
  bool hides_failures = false;                                // It may exit with 0 after one of those.
};

}  // namespace deflake::runners
