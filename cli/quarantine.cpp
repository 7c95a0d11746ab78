#include "cli/entries.hpp"
#include "cli/flags.hpp"
#include "cli/printing.hpp"

namespace deflake::cli {
namespace {

struct ListOptions : AskOptions {
  Parameters query;
};

struct TestOptions : AskOptions {
  client::TypedTest test;
};

struct EnableOptions : TestOptions {
  Words platforms;
  std::string reason;
};

struct DisableOptions : EnableOptions {
  bool pattern = false;
  std::string file;
  std::string until;
  bool only_flakes = false;
  std::string issue;
};

struct MergeOptions : TestOptions {
  client::TypedTest successor;
};

// An older server does not say, and knows only the one kind of manual entry.
std::string excused_by(const Json& entry) {
  const auto excuses = entry.value("excuses", entry.at("origin") == "auto" ? "known_flakes" : "every_failure");
  if (excuses == "known_flakes") return "It excuses only known flakes";
  return excuses == "every_failure" ? "It excuses every failure, a real one too"
                                    : "It excuses every failure until the test is seen to flake";
}

void explain(const Json& details) {
  const auto& entry = details.at("quarantine");
  say(details.contains("name") ? title(details) : entry_title(entry));
  auto entries = details.value("patterns", Json::array());
  if (!entry.is_null() && entry.at("open").get<bool>()) entries.insert(entries.begin(), entry);
  if (entries.empty())
    say(entry.is_null() ? "It is not disabled" : fmt::format("It is not disabled now ({})", number_of(entry)),
        Colour::green);
  for (const auto& open : entries) {
    say(fmt::format("Disabled on {} since {} ({}): {}", platforms_of(open), text_of(open.at("since")), number_of(open),
                    text_of(open.at("reason"))),
        Colour::yellow);
    for (const auto& terms : open.value("terms", Json::array())) {
      say(fmt::format("  {}: {}{}", text_of(terms.at("platform"), "elsewhere"), text_of(terms.at("reason")),
                      terms.at("until").is_null() ? "" : ", until " + text_of(terms.at("until"))));
    }
    say(excused_by(open));
    say("Release: " + progress_of(open));
  }
  std::vector<Words> rows{{"Flaked", "Platform", "Change", "Commit", "Error"}};
  for (const auto& flake : details.value("flakes", Json::array())) {
    const auto message = text_of(flake.at("message"));
    const auto change = flake.at("pr").is_null() ? text_of(flake.at("branch")) : "#" + text_of(flake.at("pr"));
    if (rows.size() > 10) break;
    rows.push_back({text_of(flake.at("time")),
                    join_present({text_of(flake.at("platform")), text_of(flake.at("variant"))}, " "), change,
                    text_of(flake.at("commit")).substr(0, 12), shorten(message.substr(0, message.find('\n')), 100)});
  }
  if (rows.size() > 1) say_table(rows);
}

// "7d" and "12h" count from now; the server reads anything else.
std::string until_time(const std::string& typed) {
  const auto count = typed.empty() ? std::nullopt : parse_integer(std::string_view{typed}.substr(0, typed.size() - 1));
  const int hours = !count || *count > 100'000 ? 0
                    : typed.back() == 'h'      ? 1
                    : typed.back() == 'd'      ? 24
                    : typed.back() == 'w'      ? 168
                                               : 0;
  return hours == 0 ? typed : format_time(wall_clock() + std::chrono::hours{*count * hours});
}

Result<int> list(const ListOptions& options) {
  auto connection = options.connect();
  auto query = options.query;
  query["progress"] = "true";
  const auto answer = ask(connection, {.path = "/disabled", .query = query});
  if (!answer) return fail(answer.error());
  if (options.json) return say_json(*answer), success;
  show_warnings(*answer);
  std::vector<Words> rows{{"Issue", "Test", "Platforms", "Release", "Reason"}};
  for (const auto& entry : answer->at("items")) {
    rows.push_back(
        {number_of(entry), entry_title(entry), platforms_of(entry), progress_of(entry), text_of(entry.at("reason"))});
  }
  rows.size() > 1 ? say_table(rows) : say("No test is disabled");
  return success;
}

Result<int> why(const TestOptions& options) {
  auto connection = options.connect();
  const auto details = details_of(connection, options.test);
  if (!details) return fail(details.error());
  for (const auto& one : *details) options.json ? say_json(one) : explain(one);
  return success;
}

Result<int> disable(const DisableOptions& options) {
  auto connection = options.connect();
  Json body{{"suite", options.test.suite.value_or("")},
            {"name", options.test.text},
            {"platforms", options.platforms},
            {"reason", options.reason}};
  if (!options.until.empty()) body["until"] = until_time(options.until);
  if (!options.issue.empty()) {
    if (!parse_issue_name(options.issue))
      return fail(Errc::malformed, "--issue must be a number, or a key such as SHOP-12");
    body["issue"] = options.issue;
  }
  if (options.only_flakes) body["excuses"] = "known_flakes";
  if (options.pattern) {
    body.update({{"match", "pattern"}, {"file", options.file}});
  } else if (options.test.text.empty() || !options.file.empty()) {
    return fail(Errc::malformed, "name one test, or add --pattern to disable by suite or file");
  } else if (const auto test = client::find_test(connection, options.test); !options.test.suite && test) {
    body.update({{"suite", test->suite}, {"name", test->name}});
  } else if (!test && (!options.test.suite || test.error().code == Errc::conflict)) {
    return fail(test.error().code, "{}{}", test.error().detail,
                test.error().code == Errc::not_found ? ". To disable it anyway, give its --suite" : "");
  }
  if (!options.test.folder.empty()) body["folder"] = options.test.folder;
  const auto answer = ask(connection, {"POST", "/disabled", {}, json_text(body)});
  if (!answer) return fail(answer.error());
  show_warnings(*answer);
  options.json ? say_json(*answer)
               : say(fmt::format("{} is disabled on {} ({}). {}", entry_title(*answer), platforms_of(*answer),
                                 number_of(*answer), excused_by(*answer)));
  return success;
}

Result<void> enable_entry(client::Connection& connection, const EnableOptions& options, Result<Json> answer) {
  if (answer->is_null())
    return fail(Errc::not_found, "{} has no entry of its own on the disable list", quote(options.test.text));
  for (const auto& platform : options.platforms.empty() ? Words{""} : options.platforms) {
    if (!answer) break;
    answer =
        ask(connection,
            {"DELETE", "/disabled/" + text_of(answer->at("id")), {{"platform", platform}, {"reason", options.reason}}});
  }
  if (!answer) return fail(answer.error());
  const auto state = answer->at("open").get<bool>() ? "is still disabled on " + platforms_of(*answer) : "is enabled";
  options.json ? say_json(*answer) : say(fmt::format("{} {}", entry_title(*answer), state));
  return {};
}

Result<int> enable(const EnableOptions& options) {
  auto connection = options.connect();
  const auto details = details_of(connection, options.test);
  if (!details) return fail(details.error());
  for (const auto& one : *details) {
    if (const auto done = enable_entry(connection, options, one.at("quarantine")); !done) return fail(done.error());
  }
  return success;
}

Result<int> merge(const MergeOptions& options) {
  auto connection = options.connect();
  const auto old = client::find_test(connection, options.test);
  if (!old) return fail(old.error());
  const auto successor = client::find_test(connection, options.successor);
  if (!successor) return fail(successor.error());
  const auto answer =
      ask(connection, {"POST", fmt::format("/tests/{}/merge", old->id), {}, Json{{"into", successor->id}}.dump()});
  if (!answer) return fail(answer.error());
  options.json ? say_json(*answer)
               : say(fmt::format("{} is merged into {}", title_of(old->suite, old->name), title(*answer)));
  return success;
}

void add_scope_flags(Command& command, EnableOptions& options) {
  command.option("--platform", &options.platforms, "Repeatable. Default: all").repeatable(',');
  command.option("--reason", &options.reason, "Why");
}

void add_disable_flags(Command command) {
  auto& options = command.does(disable);
  add_known_test(command, options.test, false);
  command.flag("--pattern", options.pattern, "TEST, --suite and --file are globs");
  command.option("--issue", &options.issue, "Its issue's number or key");
  command.option("--file", &options.file, "With --pattern, the tests' file");
  add_scope_flags(command, options);
  command.flag("--only-flakes", options.only_flakes, "Excuse only its known flakes, and not every failure");
  command.option("--until", &options.until, "A time, or a span such as 7d or 12h");
  add_ask_flags(command, options);
}

}  // namespace

void add_quarantine(Command& program) {
  auto lists = program.subcommand("list", "Show the disable list");
  auto& listed = lists.does(list);
  add_parameter(lists, listed.query, "platform", "Only this platform's");
  add_ask_flags(lists, listed);

  auto explains = program.subcommand("why", "Show why a test is disabled, and its recent flakes");
  auto& explained = explains.does(why);
  add_known_test(explains, explained.test);
  add_ask_flags(explains, explained);

  add_disable_flags(program.subcommand("disable", "Disable a test by hand",
                                       "Example: deflake disable test_login --platform rocm --until 7d"));

  auto enables = program.subcommand("enable", "Take a test off the disable list");
  auto& enabled = enables.does(enable);
  add_known_test(enables, enabled.test);
  add_scope_flags(enables, enabled);
  add_ask_flags(enables, enabled);

  auto merges = program.subcommand("merge", "Give a renamed test's history and quarantine to its successor",
                                   "Example: deflake merge test_log_in test_login");
  auto& merged = merges.does(merge);
  add_known_test(merges, merged.test);
  merges.option("SUCCESSOR", &merged.successor.text, "The test under its new name").required();
  merges.option("--into-folder", &merged.successor.folder, "The successor's folder");
  add_ask_flags(merges, merged);
}

}  // namespace deflake::cli
