#pragma once

#include "client/setup/pipelines.hpp"

namespace deflake::client {

// How one CI system's pipeline is changed.
struct CiSystem {
  std::string_view name;
  std::string_view files;  // Globs, parted by spaces.
  // The line that begins the step's job.
  std::size_t (*job_of)(const Lines& lines, std::size_t line);
  // Puts the client, with this command and its flags, in front of the test command.
  void (*wrap)(Lines& lines, const TestStep& step, const Setup& setup, const std::string& mode);
  // Makes the nightly job out of a `copy` that ends with its tests and has been wrapped. It is added to `lines`, unless
  // it has a file.
  Lines::Words (*make_nightly)(Lines& lines, Lines& copy, const TestStep& step, const Setup& setup);
  std::string_view nightly_file;
  std::vector<std::string_view> left_to_do;
  bool wraps_on_windows = false;  // Otherwise a job there gives the lines of `wrap` to a shell that cannot read them.
};

std::span<const CiSystem> ci_systems();

}  // namespace deflake::client
