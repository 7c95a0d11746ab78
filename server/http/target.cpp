#include "server/http/target.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

namespace deflake::server {
namespace {

// curl sends these as they are typed, though a URL may not hold them.
std::string escape_strays(std::string_view target) {
  std::string escaped;
  for (const char c : target) {
    const bool stray = static_cast<unsigned char>(c) >= 0x80 || contains("[]{}|^\"<>\\`", {&c, 1});
    escaped += stray ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  }
  return escaped;
}

}  // namespace

Result<void> parse_target(std::string_view target, api::Request& request) {
  const auto escaped = escape_strays(target);
  const auto url =
      escaped.starts_with('/') ? boost::urls::parse_origin_form(escaped) : boost::urls::parse_absolute_uri(escaped);
  if (!url) return fail(Errc::malformed, "{} is not a valid URL. Percent-encode its special characters", quote(target));
  for (auto segment : url->segments()) {
    if (!segment.empty()) request.path.push_back(std::move(segment));
  }
  for (auto parameter : url->params()) {
    if (parameter.key.empty() && parameter.value.empty()) continue;
    request.query.emplace_back(std::move(parameter.key), std::move(parameter.value));
  }
  return {};
}

Result<void> parse_form(api::Request& request) {
  api::Request fields;
  if (!parse_target("/?" + request.body, fields)) return fail(Errc::malformed, "The body is not a form");
  request.form = std::move(fields.query);
  return {};
}

}  // namespace deflake::server
