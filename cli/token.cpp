#include "cli/flags.hpp"
#include "cli/printing.hpp"

namespace deflake::cli {
namespace {

struct NewTokenOptions : AskOptions {
  std::string name;
  std::string role;
  bool all_projects = false;
};

struct RevokeOptions : AskOptions {
  std::int64_t id = 0;
};

Result<Json> ask_as_admin(client::Options server, const client::Request& request) {
  if (server.token.empty()) server.token = variable("DEFLAKE_ADMIN_TOKEN");
  client::Connection connection{server, ""};
  return ask(connection, request);
}

Result<int> create_token(const NewTokenOptions& options) {
  const auto project = options.all_projects ? "*" : options.server.project;
  if (project.empty()) return fail(Errc::malformed, "give --project NAME, or --all-projects");
  const Json body{{"name", options.name}, {"project", project}, {"role", options.role}};
  const auto made = ask_as_admin(options.server, {"POST", "/tokens", {}, json_text(body)});
  if (!made) return fail(made.error());
  say_note(fmt::format("token {} is created. Keep it now: it is not shown again", text_of(made->at("id"))));
  options.json ? say_json(*made) : say(text_of(made->at("token")));
  return success;
}

Result<int> list_tokens(const AskOptions& options) {
  const auto page = ask_as_admin(options.server, {.path = "/tokens"});
  if (!page) return fail(page.error());
  std::vector<Words> rows{{"Id", "Name", "Project", "Role", "Created", "By", "Revoked"}};
  for (const auto& token : page->at("items")) {
    rows.push_back({text_of(token.at("id")), text_of(token.at("name")), text_of(token.at("project"), "all"),
                    text_of(token.at("role")), text_of(token.at("created")), text_of(token.at("by")),
                    text_of(token.at("revoked"))});
  }
  options.json ? say_json(*page) : say_table(rows);
  return success;
}

Result<int> revoke_token(const RevokeOptions& options) {
  const auto token = ask_as_admin(options.server, {"DELETE", fmt::format("/tokens/{}", options.id)});
  if (!token) return fail(token.error());
  options.json ? say_json(*token)
               : say(fmt::format("Token {} ({}) is revoked", options.id, text_of(token->at("name"))));
  return success;
}

}  // namespace

void add_token(Command& program) {
  auto tokens = program.family("token", "Create, list and revoke tokens");
  const auto* const as_admin = "Needs an admin's token, in DEFLAKE_TOKEN or DEFLAKE_ADMIN_TOKEN.";

  auto creates = tokens.subcommand("create", "Print a new token, which is shown only this once", as_admin);
  auto& wanted = creates.does(create_token);
  creates.option("NAME,--name", &wanted.name, "Who holds it, as the decision log will say").required();
  creates.option("--role", &wanted.role, join(names_of(Role{}), ", ")).required();
  creates.flag("--all-projects", wanted.all_projects, "In place of --project");
  add_ask_flags(creates, wanted);

  auto lists = tokens.subcommand("list", "Show the tokens, without their secrets", as_admin);
  add_ask_flags(lists, lists.does(list_tokens));

  auto revokes = tokens.subcommand("revoke", "Revoke a token at once", as_admin);
  auto& revoked = revokes.does(revoke_token);
  revokes.option("ID", &revoked.id, "As `deflake token list` shows it").required();
  add_ask_flags(revokes, revoked);
}

}  // namespace deflake::cli
