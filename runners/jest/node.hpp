#pragma once

#include "runners/editor.hpp"

// What Node's runners share. Their plugins select the tests, and write the reports and accounts.
namespace deflake::runners {

// Completes a plan whose runner has been given its plugin. `arguments` are for each start of the runner.
Plan with_node_plugin(const Task& task, Editor& command, std::string_view runner, const Words& arguments);

// For those who run Jest or Vitest without the client: these take one pattern for a title, in whatever file.
struct TitleFilter {
  std::string (*title_pattern)(const Test& test);

  std::string except(std::span<const Test> tests) const;
};

}  // namespace deflake::runners
