#pragma once

#include "runners/runner.hpp"

// Which test commands a repository has.
namespace deflake::client {

struct FoundCommand {
  runners::Words words;
  const runners::Runner* runner = nullptr;
};

// As its files suggest them, the likeliest first.
std::vector<FoundCommand> survey_repository(const runners::Machine& machine);

// The runner whose tests these words of a pipeline run, or null: they may only install it, or run a linter.
const runners::Runner* runner_of_step(const runners::Words& words, const runners::Machine& machine);

}  // namespace deflake::client
