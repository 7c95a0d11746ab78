#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "client/connection.hpp"
#include "client/process.hpp"
#include "client/terminal.hpp"
#include "model/ids.hpp"
#include "util/json.hpp"

namespace deflake::cli {
namespace {

using Json = nlohmann::ordered_json;

Result<Json> ask(Options options, const Request& request) {
  if (options.token.empty()) options.token = variable("DEFLAKE_ADMIN_TOKEN");
  return Connection{options, ""}.call(request).map([](const std::string& body) { return Json::parse(body); });
}

std::string text_or(const Json& value, const std::string& otherwise = "") {
  return value.is_null() ? otherwise : value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

Result<int> create_token(const Options& options) {
  if (options.project.empty() && !options.all_projects)
    return fail(Errc::malformed, "give --project NAME, or --all-projects");
  const Json body{
      {"name", options.token_name}, {"project", options.all_projects ? "*" : options.project}, {"role", options.role}};
  const auto made = ask(options, {"POST", "/tokens", {}, json_text(body)});
  if (!made) return fail(made.error());
  say_note(fmt::format("token {} is created. Keep it now: it is not shown again", text_or(made->at("id"))));
  options.json ? say_json(made->dump()) : say(text_or(made->at("token")));
  return success;
}

Result<int> list_tokens(const Options& options) {
  const auto page = ask(options, {.path = "/tokens"});
  if (!page) return fail(page.error());
  std::vector<Words> rows{{"Id", "Name", "Project", "Role", "Created", "By", "Revoked"}};
  for (const auto& token : page->at("items")) {
    rows.push_back({text_or(token.at("id")), text_or(token.at("name")), text_or(token.at("project"), "all"),
                    text_or(token.at("role")), text_or(token.at("created")), text_or(token.at("by")),
                    text_or(token.at("revoked"))});
  }
  options.json ? say_json(page->dump()) : say_table(rows);
  return success;
}

Result<int> revoke_token(const Options& options) {
  const auto token = ask(options, {"DELETE", fmt::format("/tokens/{}", options.token_id)});
  if (!token) return fail(token.error());
  options.json ? say_json(token->dump())
               : say(fmt::format("Token {} ({}) is revoked", options.token_id, text_or(token->at("name"))));
  return success;
}

}  // namespace deflake::cli
