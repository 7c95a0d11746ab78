#include "cli/entries.hpp"

#include "cli/command.hpp"

namespace deflake::cli {
namespace {

// Its open entries; or else the entry with that id, unless that has another issue.
Result<std::vector<Json>> entries_of_issue(client::Connection& connection, const IssueName& issue) {
  const auto number = issue.number;
  const auto list = ask(connection, {.path = "/disabled"});
  if (!list) return fail(list.error());
  std::vector<Json> entries;
  for (const auto& entry : list->at("items")) {
    if (entry.at("issue") == number && issue.is_in(issue_key_in(text_of(entry.at("issue_url"), ""))))
      entries.push_back(entry);
  }
  if (!entries.empty()) return entries;
  const auto entry = ask(connection, {.path = fmt::format("/disabled/{}", number)});
  if (entry && number_of(*entry) == issue.text()) return std::vector<Json>(1, *entry);
  return entry || entry.error().code == Errc::not_found
             ? fail(Errc::not_found, "no disabled test has the issue {}", issue.text())
             : fail(entry.error());
}

}  // namespace

std::string number_of(const Json& entry) {
  return text_of(entry.value("issue_name", Json{}), "#" + text_of(entry.at("id")));
}

std::string title(const Json& item) {
  const auto folder = item.value("folder", Json{});
  return join_present({title_of(text_of(item.at("suite")), text_of(item.at("name"))),
                       folder.is_null() || folder == "." ? "" : text_of(folder)},
                      " in ");
}

// A pattern shows the globs that narrow it.
std::string entry_title(const Json& entry) {
  if (entry.at("match") != "pattern") return title(entry);
  return title(entry) + (entry.at("file") == "*" ? "" : " in " + text_of(entry.at("file")));
}

std::string platforms_of(const Json& entry) {
  const auto except = join(entry.at("except_platforms").get<Words>(), ", ");
  const auto named = join(entry.at("platforms").get<Words>(), ", ");
  return !named.empty() ? named : except.empty() ? "all platforms" : "all but " + except;
}

std::string progress_of(const Json& entry) {
  Words parts;
  for (const auto& item : entry.value("progress", Json::array()))
    parts.push_back(text_of(item.at("platform")) + ": " + text_of(item.at("summary")));
  if (!entry.at("until").is_null()) parts.push_back("until " + text_of(entry.at("until")));
  return parts.empty() ? "by hand" : join(parts, "; ");
}

Result<std::vector<Json>> details_of(client::Connection& connection, const client::TypedTest& typed) {
  const auto of_test = [&](TestId id) { return ask(connection, {.path = fmt::format("/tests/{}", id)}); };
  const auto issue = typed.issue();
  if (!issue || !issue->key.empty()) {
    const auto test = client::find_test(connection, typed);
    if (test || !issue)
      return test.and_then([&](const Test& found) { return of_test(found.id); }).map([](const Json& one) {
        return std::vector<Json>(1, one);
      });
  }
  const auto entries = entries_of_issue(connection, *issue);
  if (!entries) return fail(entries.error());
  std::vector<Json> all;
  for (const auto& entry : *entries) {
    const auto details =
        entry.at("test_id").is_null() ? Json{{"quarantine", entry}} : of_test(entry.at("test_id").get<TestId>());
    if (!details) return fail(details.error());
    all.push_back(*details);
  }
  return all;
}

}  // namespace deflake::cli
