#include <algorithm>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "client/connection.hpp"
#include "client/context.hpp"
#include "client/naming.hpp"
#include "client/terminal.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

using Json = nlohmann::ordered_json;

Result<Json> ask(Connection& connection, const Request& request) {
  return connection.call(request).map([](const std::string& body) { return Json::parse(body); });
}

std::string text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}
std::string title(const Json& item) { return title_of(text(item.at("suite")), text(item.at("name"))); }

// A pattern shows the globs that narrow it.
std::string entry_title(const Json& entry) {
  if (entry.at("match") != "pattern") return title(entry);
  return title(entry) + (entry.at("file") == "*" ? "" : " in " + text(entry.at("file")));
}

std::string platforms_of(const Json& entry) {
  const auto except = join(entry.at("except_platforms").get<Words>(), ", ");
  const auto named = join(entry.at("platforms").get<Words>(), ", ");
  return !named.empty() ? named : except.empty() ? "all platforms" : "all but " + except;
}

std::string progress_of(const Json& entry) {
  Words parts;
  for (const auto& item : entry.value("progress", Json::array()))
    parts.push_back(text(item.at("platform")) + ": " + text(item.at("summary")));
  if (!entry.at("until").is_null()) parts.push_back("until " + text(entry.at("until")));
  return parts.empty() ? "by hand" : join(parts, "; ");
}

void show_warnings(const Json& answer) {
  for (const auto& warning : answer.value("warnings", Json::array())) say_warning(text(warning));
}

Result<Test> find_test(Connection& connection, const Options& options) {
  std::vector<Test> tests;
  Request request{.path = "/tests", .query = {{"q", search_text_for(options.test)}, {"limit", "1000"}}};
  do {
    const auto reply = connection.send(request);
    if (reply.status == 404) break;
    if (!reply.ok()) return fail(Errc::invalid, "{}: {}", connection.server(), reply.error);
    const auto page = Json::parse(reply.body);
    for (const auto& item : page.at("items")) {
      tests.push_back(
          {item.at("id"), item.at("suite"), item.at("name"), text(item.at("file")), text(item.at("selector"))});
    }
    request.query["cursor"] = text(page.at("next"));
  } while (!request.query["cursor"].empty());
  return choose_test(tests, options, "known in project " + connection.project());
}

// The test's details, or for a pattern's entry only its "quarantine".
Result<Json> details_of(Connection& connection, const Options& options) {
  if (const auto number = entry_number(options.test)) {
    const auto entry = ask(connection, {.path = fmt::format("/disabled/{}", *number)});
    if (!entry || entry->at("test_id").is_null())
      return entry.map([](const Json& found) { return Json{{"quarantine", found}}; });
    return ask(connection, {.path = "/tests/" + text(entry->at("test_id"))});
  }
  return find_test(connection, options).and_then([&](const Test& test) {
    return ask(connection, {.path = fmt::format("/tests/{}", test.id)});
  });
}

void explain(const Json& details) {
  const auto& entry = details.at("quarantine");
  say(details.contains("name") ? title(details) : entry_title(entry));
  auto entries = details.value("patterns", Json::array());
  if (!entry.is_null() && entry.at("open").get<bool>()) entries.insert(entries.begin(), entry);
  if (entries.empty())
    say(entry.is_null() ? "It is not disabled"
                        : fmt::format("It is not disabled now (entry #{})", text(entry.at("id"))),
        Colour::green);
  for (const auto& open : entries) {
    say(fmt::format("Disabled on {} since {} (entry #{}): {}", platforms_of(open), text(open.at("since")),
                    text(open.at("id")), text(open.at("reason"))),
        Colour::yellow);
    say("Release: " + progress_of(open));
  }
  std::vector<Words> rows{{"Flaked", "Platform", "Change", "Commit", "Error"}};
  for (const auto& flake : details.value("flakes", Json::array())) {
    const auto message = text(flake.at("message"));
    const auto change = flake.at("pr").is_null() ? text(flake.at("branch")) : "#" + text(flake.at("pr"));
    if (rows.size() > 10) break;
    rows.push_back({text(flake.at("time")), join_present({text(flake.at("platform")), text(flake.at("variant"))}, " "),
                    change, text(flake.at("commit")).substr(0, 12),
                    shorten(message.substr(0, message.find('\n')), 100)});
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

}  // namespace

Result<int> list(const Options& options) {
  Connection connection{options, project_name(options)};
  auto query = options.run;
  query["progress"] = "true";
  const auto answer = ask(connection, {.path = "/disabled", .query = query});
  if (!answer) return fail(answer.error());
  if (options.json) return say_json(answer->dump()), success;
  show_warnings(*answer);
  std::vector<Words> rows{{"Entry", "Test", "Platforms", "Release", "Reason"}};
  for (const auto& entry : answer->at("items")) {
    rows.push_back({"#" + text(entry.at("id")), entry_title(entry), platforms_of(entry), progress_of(entry),
                    text(entry.at("reason"))});
  }
  rows.size() > 1 ? say_table(rows) : say("No test is disabled");
  return success;
}

Result<int> why(const Options& options) {
  Connection connection{options, project_name(options)};
  const auto details = details_of(connection, options);
  if (!details) return fail(details.error());
  options.json ? say_json(details->dump()) : explain(*details);
  return success;
}

Result<int> disable(const Options& options) {
  Connection connection{options, project_name(options)};
  Json body{{"suite", options.suite.value_or("")},
            {"name", options.test},
            {"platforms", options.platforms},
            {"reason", options.reason}};
  if (!options.until.empty()) body["until"] = until_time(options.until);
  if (options.issue) body["issue"] = *options.issue;
  if (options.pattern) {
    body.update({{"match", "pattern"}, {"file", options.file}});
  } else if (options.test.empty() || !options.file.empty()) {
    return fail(Errc::malformed, "name one test, or add --pattern to disable by suite or file");
  } else if (!options.suite) {
    const auto test = find_test(connection, options);
    if (!test)
      return fail(test.error().code, "{}{}", test.error().detail,
                  test.error().code == Errc::not_found ? ". To disable it anyway, give its --suite" : "");
    body.update({{"suite", test->suite}, {"name", test->name}});
  }
  const auto answer = ask(connection, {"POST", "/disabled", {}, json_text(body)});
  if (!answer) return fail(answer.error());
  show_warnings(*answer);
  options.json ? say_json(answer->dump())
               : say(fmt::format("{} is disabled on {} (entry #{})", entry_title(*answer), platforms_of(*answer),
                                 text(answer->at("id"))));
  return success;
}

Result<int> enable(const Options& options) {
  Connection connection{options, project_name(options)};
  auto answer = details_of(connection, options).map([](const Json& details) { return details.at("quarantine"); });
  if (answer && answer->is_null())
    return fail(Errc::not_found, "{} has no entry of its own on the disable list", quote(options.test));
  for (const auto& platform : options.platforms.empty() ? Words{""} : options.platforms) {
    if (!answer) break;
    answer =
        ask(connection,
            {"DELETE", "/disabled/" + text(answer->at("id")), {{"platform", platform}, {"reason", options.reason}}});
  }
  if (!answer) return fail(answer.error());
  const auto state = answer->at("open").get<bool>() ? "is still disabled on " + platforms_of(*answer) : "is enabled";
  options.json ? say_json(answer->dump()) : say(fmt::format("{} {}", entry_title(*answer), state));
  return success;
}

Result<int> merge(const Options& options) {
  Connection connection{options, project_name(options)};
  const auto old = find_test(connection, options);
  if (!old) return fail(old.error());
  const auto successor = find_test(connection, {.test = options.successor});
  if (!successor) return fail(successor.error());
  const auto answer =
      ask(connection, {"POST", fmt::format("/tests/{}/merge", old->id), {}, Json{{"into", successor->id}}.dump()});
  if (!answer) return fail(answer.error());
  options.json ? say_json(answer->dump())
               : say(fmt::format("{} is merged into {}", title_of(old->suite, old->name), title(*answer)));
  return success;
}

}  // namespace deflake::cli
