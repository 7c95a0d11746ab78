#include "cli/agents/tools.hpp"

namespace deflake::cli {
namespace {

using wire::Json;

struct Argument {
  std::string name;  // That of its flag, with underscores.
  std::string type;
  std::string description;
  bool is_required = false;
};

enum class Effect { reads, runs_tests, changes_list };

struct Tool {
  std::string name;
  std::string command;
  Effect effect;
  std::string description;
  std::vector<Argument> arguments;
};

std::vector<Tool> tools_under(const ToolTerms& terms) {
  const Argument test{"test", "string", "A test's name, SUITE::NAME, or its runner's own id", true};
  const Argument listed{"test", "string",
                        "A test's name, SUITE::NAME, its runner's own id, or #N for the tests of an issue", true};
  const Argument budget{"budget", "number", "Minutes to spend at most. Default: 30"};
  const Argument platform{"platform", "string", "Such as linux"};
  const Argument reason{"reason", "string", "Why, for the log", true};
  std::vector<Tool> tools{
      {"worst_flakes",
       "worst",
       Effect::reads,
       "The flaky tests that do most harm, the worst first",
       {platform, {"owner", "string", "As CODEOWNERS names them"}, {"limit", "integer", "Default: 20"}}},
      {"test_brief",
       "brief",
       Effect::reads,
       "All that is needed to fix a flaky test: its failures, rates, cause, reproducer and owners, and the command "
       "that proves a fix",
       {listed}},
      {"pull_request_status",
       "status",
       Effect::reads,
       "Whether a pull request can merge, and if not, what to do next",
       {{"pr", "integer", "Its number", true}}},
      {"diagnose",
       "diagnose",
       Effect::runs_tests,
       "Runs a test many times in the working folder to find why it is flaky, and gives a command that makes it fail",
       {test, budget}},
      {"bisect",
       "bisect",
       Effect::runs_tests,
       "Finds the commit that made a test flaky, in a worktree of its own",
       {test,
        {"good", "string", "A commit at which it was sound. Default: from its history"},
        {"bad", "string", "One at which it is flaky"},
        budget}},
      {"prove",
       "prove",
       Effect::runs_tests,
       "Repeats a disabled test under the conditions that made it fail, to prove the fix in the working folder. "
       "Merging that fix then enables it",
       {listed, {"pr", "integer", "The fix's pull request"}, budget}},
      {"disable_test",
       "disable",
       Effect::changes_list,
       "Puts a test on the disable list, so that its failures block no one",
       {test, reason, platform, {"until", "string", "A time, or a span such as 7d"}}},
      {"enable_test", "enable", Effect::changes_list, "Takes a test off the disable list", {listed, reason, platform}}};
  std::erase_if(tools, [&](const Tool& tool) { return tool.effect == Effect::changes_list && !terms.allows_changes; });
  for (auto& tool : tools) {
    if (tool.command == "diagnose" && terms.allows_changes)
      tool.arguments.push_back({"upload", "boolean", "Put the finding on the test's page and in its issue"});
    // Whoever has fixed the test command means no other to be run.
    if (tool.effect != Effect::runs_tests || !terms.test_command.empty()) continue;
    if (tool.command == "bisect")
      tool.arguments.push_back({"build", "string", "A shell command that builds each commit"});
    tool.arguments.push_back({"runner", "string", "Such as pytest, where the command does not show it"});
    tool.arguments.push_back(
        {"command", "array", R"(The command that runs all tests, such as ["pytest", "tests"])", true});
  }
  return tools;
}

bool has_type(const Json& value, const std::string& type) {
  const auto is_word = [](const Json& one) { return one.is_string() && !contains(one.get<std::string>(), {"\0", 1}); };
  if (type == "array") return value.is_array() && !value.empty() && std::all_of(value.begin(), value.end(), is_word);
  return type == "string"    ? is_word(value) && !value.get<std::string>().empty()
         : type == "boolean" ? value.is_boolean()
         : type == "integer" ? value.is_number_integer()
                             : value.is_number();
}

}  // namespace

Json describe_tools(const ToolTerms& terms) {
  return wire::array_of(tools_under(terms), [](const Tool& tool) {
    Json schema{{"type", "object"},
                {"properties", Json::object()},
                {"required", Json::array()},
                {"additionalProperties", false}};
    for (const auto& [name, type, description, is_required] : tool.arguments) {
      auto& property = schema["properties"][name] = {{"type", type}, {"description", description}};
      if (type == "array") property["items"] = {{"type", "string"}};
      if (is_required) schema["required"].push_back(name);
    }
    return Json{{"name", tool.name},
                {"description", tool.description},
                {"inputSchema", schema},
                {"annotations", {{"readOnlyHint", tool.effect == Effect::reads}}}};
  });
}

Result<Words> words_of_call(const std::string& name, const Json& arguments, const ToolTerms& terms) {
  const auto tools = tools_under(terms);
  const auto tool = std::ranges::find(tools, name, &Tool::name);
  if (tool == tools.end()) return fail(Errc::not_found, "There is no tool {}", quote(name));
  for (const auto& given : arguments.items()) {
    if (std::ranges::count(tool->arguments, given.key(), &Argument::name) == 0)
      return fail(Errc::invalid, "{} takes no argument {}", name, quote(given.key()));
  }
  Words words{tool->command, "--json"};
  // A proof on trunk would release its test at once.
  if (tool->command == "prove" && !terms.allows_changes) words.emplace_back("--branch=local/mcp");
  auto ending = tool->effect == Effect::runs_tests ? terms.test_command : Words{};
  for (const auto& argument : tool->arguments) {
    const auto value = arguments.value(argument.name, Json{});
    if (value.is_null() && !argument.is_required) continue;
    if (!has_type(value, argument.type))
      return fail(Errc::invalid, "'{}' must be given, as a JSON {}", argument.name, argument.type);
    if (value.is_array()) {
      ending = value.get<Words>();
      ending.insert(ending.begin(), "--");
    } else {
      words.push_back(
          fmt::format("--{}={}", argument.name, value.is_string() ? value.get<std::string>() : value.dump()));
    }
  }
  words.insert(words.end(), ending.begin(), ending.end());
  return words;
}

}  // namespace deflake::cli
