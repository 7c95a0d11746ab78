#include "server/job_bindings.hpp"

#include "model/object_reader.hpp"
#include "util/regex.hpp"

namespace deflake::server {

Result<api::JobBinding> parse_job_binding(const nlohmann::json& table) {
  // Whoever could change the keys on their way could sign anything.
  static const RE2 safe{
      R"(^(?:https://[^\s\pC/@]+|http://(?:127(?:\.\d+){3}|localhost|\[::1\])(?::\d+)?)(?:/[^\s\pC?#]*)?$)"};
  ObjectReader read{table};
  read.allow_only({"kind", "issuer", "repository_id", "audience"});
  const auto system = read.word<detectors::CiSystem>("kind");
  if (!system) read.reject("kind", "github or gitlab");
  const auto id = read.positive_integer("repository_id");
  if (!id) read.reject("repository_id", "the repository's number, since its name can pass to someone else");
  auto issuer = read.text("issuer", 2000);
  if (issuer.empty())
    issuer =
        system == detectors::CiSystem::gitlab ? "https://gitlab.com" : "https://token.actions.githubusercontent.com";
  while (issuer.ends_with('/')) issuer.pop_back();
  if (!finds(safe, issuer)) read.reject("issuer", "an https address");
  auto audience = read.text("audience", 2000);
  while (audience.ends_with('/')) audience.pop_back();
  if (read.error()) return fail(*read.error());
  return api::JobBinding{"", *system, issuer, std::to_string(*id), audience};
}

}  // namespace deflake::server
