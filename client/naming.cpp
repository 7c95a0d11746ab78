#include "client/naming.hpp"

#include <nlohmann/json.hpp>

#include "client/terminal.hpp"
#include "model/runs/folder.hpp"
#include "reports/dialects/pytest.hpp"

namespace deflake::client {
namespace {

bool is_full_name(const Test& test, const std::string& typed) {
  const auto node = reports::split_node_id(typed);
  const auto joined = [&](std::string_view separator) {
    return join_present({test.suite, test.name}, separator) == typed;
  };
  return joined("::") || joined(".") || joined("#") || test.selector == typed ||
         (node.suite == test.suite && node.name == test.name);
}

// The text that the meant test's name is sure to hold.
std::string search_text_for(const std::string& typed) {
  const auto end = typed.find_last_of(":.#", typed.find_first_of("[(/ ", std::min(typed.find("::"), typed.size())));
  const auto name = end == std::string::npos || end + 1 == typed.size() ? typed : typed.substr(end + 1);
  return {name.begin(), std::ranges::find_if(name, is_control)};
}

}  // namespace

Result<Test> choose_test(const std::vector<Test>& tests, const TypedTest& typed, const std::string& where) {
  std::vector<std::string> titles;
  const Test* chosen = nullptr;
  for (const auto& test : tests) {
    if ((typed.suite && test.suite != *typed.suite) || (test.name != typed.text && !is_full_name(test, typed.text)))
      continue;
    if (!may_be_same_folder(test.folder, folder_at(typed.folder))) continue;
    chosen = &test;
    if (titles.size() < 10) titles.push_back(join_present({title_of(test.suite, test.name), test.folder}, " in "));
  }
  if (chosen == nullptr) return fail(Errc::not_found, "no test {} is {}", quote(typed.text), where);
  if (titles.size() == 1) return *chosen;
  return fail(Errc::conflict, "{} names several tests: {}. Choose one, or add --suite or --folder", quote(typed.text),
              join(titles, ", "));
}

std::optional<Test> guess_test(const TypedTest& typed, bool has_suites) {
  const auto& text = typed.text;
  if (typed.suite || !has_suites) return Test{.suite = typed.suite.value_or(""), .name = text};
  if (contains(text, ".py::")) {
    const auto node = reports::split_node_id(text);
    return Test{{}, node.suite, std::string{node.name}, std::string{node.file}, text};
  }
  const auto colons = text.find("::");
  const auto end = std::min(colons, text.find('#'));
  if (end == std::string::npos) return std::nullopt;
  return Test{.suite = text.substr(0, end), .name = text.substr(end + (end == colons ? 2 : 1))};
}

Result<Test> find_test(Connection& connection, const TypedTest& typed) {
  const auto text = [](const nlohmann::json& value) { return value.is_null() ? "" : value.get<std::string>(); };
  std::vector<Test> tests;
  Request request{.path = "/tests", .query = {{"q", search_text_for(typed.text)}, {"limit", "1000"}}};
  do {
    const auto reply = connection.send(request);
    if (reply.status == 404) break;
    if (!reply.ok()) return fail(Errc::invalid, "{}: {}", connection.server(), reply.error);
    const auto page = nlohmann::json::parse(reply.body);
    for (const auto& item : page.at("items"))
      tests.push_back({item.at("id"), item.at("suite"), item.at("name"), text(item.at("file")),
                       text(item.at("selector")), text(item.value("folder", nlohmann::json{}))});
    request.query["cursor"] = text(page.at("next"));
  } while (!request.query["cursor"].empty());
  return choose_test(tests, typed, "known in project " + connection.project());
}

Result<std::vector<Test>> find_listed(const ClientList& list, const TypedTest& typed, const std::string& platform) {
  const auto issue = typed.issue();
  const auto named = choose_test(list.tests({}), typed, "disabled on " + platform);
  if (!issue || (named && !issue->key.empty())) return named.map([](const Test& test) { return std::vector{test}; });
  auto of_issue = list;
  std::erase_if(of_issue.entries, [&](const ClientList::Entry& entry) {
    return entry.listing.number() != issue->number || !issue->is_in(entry.listing.issue_name().key);
  });
  if (auto tests = of_issue.tests({}); !tests.empty()) return tests;
  return fail(Errc::not_found, "{} has no test that is disabled on {}", issue->text(), platform);
}

}  // namespace deflake::client
