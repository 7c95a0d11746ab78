#pragma once

#include "client/setup/steps.hpp"

// The change that puts deflake into a repository's pipeline.
namespace deflake::client {

struct Setup {
  std::string server;
  std::string flags;  // For each command of the client, such as " --project shop".
  std::string trunk;
  runners::Words command;  // If the user has named one.
};

struct PipelineChange {
  std::string_view system;   // Empty where none was found.
  bool has_deflake = false;  // A pipeline runs it already.
  bool has_nightly = false;  // This change adds that job.
  std::vector<FoundCommand> commands;
  std::vector<std::pair<std::string, Lines>> files;
  runners::Words left_to_do;  // What no file can do.
};

PipelineChange change_pipelines(const Setup& setup, const runners::Machine& machine);

}  // namespace deflake::client
