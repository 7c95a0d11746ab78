#pragma once

#include "model/causes/conditions.hpp"
#include "model/runs/run.hpp"

namespace deflake {

// One process of a runner, with the tests that it ran, in their order.
struct Worker {
  Seeds seeds;
  std::vector<Test> tests;
};

// The same by ids: the tests of each worker.
using Order = std::vector<std::vector<TestId>>;

// How a run was made, so that it can be made again. Of the environment it has only the seeds.
struct Recipe {
  std::vector<std::string> command;  // Empty for an upload that did not say.
  std::string runner;                // These two as the client's flags gave them.
  std::vector<std::string> reports;
  std::string folder;           // The working folder, from the repository's root.
  Seeds seeds;                  // A worker's own come before these.
  std::vector<Worker> workers;  // In an upload, none stands for one that ran the results in their order.

  // Its flags and its command, as one of the client's commands ends.
  std::vector<std::string> arguments() const {
    std::vector<std::string> words;
    if (!runner.empty()) words.push_back("--runner=" + runner);
    for (const auto& report : reports) words.push_back("--report=" + report);
    words.emplace_back("--");
    words.insert(words.end(), command.begin(), command.end());
    return words;
  }
};

// A stored recipe, with its run and the tests that failed there among their neighbours.
struct RunRecipe {
  Run run;
  Recipe recipe;
  std::vector<Test> failed;
};

}  // namespace deflake
