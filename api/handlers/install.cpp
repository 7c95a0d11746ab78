#include "api/handlers.hpp"
#include "util/embedded.hpp"

namespace deflake::api {
namespace {

// A server without clients sends the script too, which says so: a pipe into a shell would hide a status.
Response script_named(const Context& context, std::string_view name) {
  std::vector<std::string> clients;
  for (const auto& file : context.server.clients.files())
    clients.push_back(file.system + " " + file.name + " " + file.sha256);
  const auto files = embedded_install_scripts();
  auto script =
      replace_all(std::ranges::find(files, name, &EmbeddedFile::name)->content, "@CLIENTS@", join(clients, "\n"));
  script = replace_all(script, "@VERSION@", DEFLAKE_VERSION);
  // An origin has no quote in it.
  return {200,
          replace_all(script, "@SERVER@", context.request.origin),
          "text/plain; charset=utf-8",
          {{"Cache-Control", "no-store"}}};
}

}  // namespace

Response get_install_sh(const Context& context) { return script_named(context, "install.sh"); }
Response get_install_ps1(const Context& context) { return script_named(context, "install.ps1"); }

Response get_client(const Context& context) {
  const auto& name = context.path.at("file");
  const auto content = context.server.clients.content_of(name);
  if (content.empty()) {
    return problem(404, fmt::format("This server has no client {}, or its file is damaged. `make release` builds the "
                                    "clients, and --clients-dir names their folder",
                                    quote(name)));
  }
  return {.content_type = "application/octet-stream", .lasting_body = content};
}

}  // namespace deflake::api
