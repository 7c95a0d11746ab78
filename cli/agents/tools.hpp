#pragma once

#include "cli/command.hpp"
#include "wire/json.hpp"

// What `deflake mcp` offers. Each tool is one of our own commands, with --json.
namespace deflake::cli {

struct ToolTerms {
  bool allows_changes = false;
  Words test_command;  // With its flags and dashes. Without it, each call names its own.
};

// As `tools/list` gives them.
wire::Json describe_tools(const ToolTerms& terms);

// What follows `deflake` for this call. The error is `not_found` where there is no such tool.
Result<Words> words_of_call(const std::string& name, const wire::Json& arguments, const ToolTerms& terms);

}  // namespace deflake::cli
