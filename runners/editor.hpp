#pragma once

#include "runners/recognition.hpp"

namespace deflake::runners {

// Makes a plan of a copy of the user's command.
class Editor {
 public:
  explicit Editor(const Task& task);

  // Removes every use of an option that takes a value, however it is spelled, and returns the values.
  Words take(std::initializer_list<std::string_view> options);
  // The value that the last such use gives, or "". It stays in the command.
  std::string value_of(std::initializer_list<std::string_view> options) const;
  // Removes options that take no value.
  void drop(std::initializer_list<std::string_view> flags);
  // Removes the words that are neither options nor their values, and returns them.
  Words take_arguments(bool (*takes_value)(std::string_view option));
  // Before any "--" of the runner's own.
  void add(const Words& words);
  void set(const std::string& name, const std::string& value) { launch.environment[name] = value; }
  // These two also mind a launcher that sets the variable, as `env NAME=value` does.
  std::string variable(const std::string& name) const;
  void replace_variable(const std::string& name, const std::string& value);
  // These plan a file, or a report to look for, in the scratch folder, and return its path.
  std::string write(const std::string& name, std::string_view content);
  std::string report(const std::string& name) { return plan.reports.emplace_back(scratch_ + "/" + name); }

  // Plans the launch folder, and returns it.
  std::string launch_folder() { return plan.launch_folder = scratch_ + "/launches"; }
  // For a runner that takes one path for its report. Behind a script, each start of `program` moves the last one aside.
  std::string report_of_each_launch(const std::string& program, const std::string& name);
  // Whenever the user's script starts `program` from the PATH, these lines of sh run first. They may edit "$@".
  // Not on Windows.
  void intercept(const std::string& program, std::string_view lines);
  // In that way, adds `words`, as sh would read them, to each `program subcommand`.
  void add_after_subcommand(const std::string& program, const std::string& subcommand, const std::string& words);

  Plan finish();

  Launch launch;
  Plan plan;

 private:
  std::string scratch_;
  std::size_t first_;  // Of the runner's own arguments.
  std::size_t launcher_words_;
  bool behind_script_;
  const Machine* machine_;
};

// A `read_line` for which any of these texts shows a problem.
std::function<void(std::string_view, Account&)> problem_at(std::vector<std::string_view> signs);

}  // namespace deflake::runners
