#include "server/http/message.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>

namespace deflake::server {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t longest_head = std::size_t{64} * 1024;

// curl sends these as they are typed, though a URL may not hold them.
std::string escape_strays(std::string_view target) {
  std::string escaped;
  for (const char c : target) {
    const bool stray = static_cast<unsigned char>(c) >= 0x80 || contains("[]{}|^\"<>\\`", {&c, 1});
    escaped += stray ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string(1, c);
  }
  return escaped;
}

// Sets the request's path and query from the target of its first line.
Result<void> read_target(std::string_view target, api::Request& request) {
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

}  // namespace

HttpParser::HttpParser(PassedOn::value_type take_body) {
  header_limit(longest_head);
  body_limit(UINT64_MAX);  // Each route has its own, which the session checks.
  get().body() = std::move(take_body);
}

tl::expected<std::size_t, api::Response> HttpParser::feed(std::string_view bytes) {
  const bool had_head = is_header_done();
  std::size_t used = 0;
  boost::system::error_code error;
  while (used < bytes.size() && !error && !is_done() && had_head == is_header_done()) {
    used += put(boost::asio::buffer(bytes.data() + used, bytes.size() - used), error);
  }
  const bool waits = error == http::error::need_more;
  if (error == http::error::header_limit || (waits && bytes.size() - used >= longest_head)) {
    return tl::unexpected{api::problem(431, fmt::format("The URL and headers are longer than {} bytes", longest_head))};
  }
  if (error && !waits) return tl::unexpected{api::problem(400, "The request is not valid HTTP: " + error.message())};
  return used;
}

Result<void> HttpParser::describe(api::Request& request) const {
  const auto& head = get();
  request.method = std::string_view{head.method_string()};
  request.is_http_1_0 = head.version() == 10;
  for (const auto& field : head) {
    auto& value = request.headers[to_lower(field.name_string())];
    if (!value.empty()) value += ", ";
    value += std::string_view{field.value()};
  }
  return read_target(head.target(), request);
}

Result<void> parse_form(api::Request& request) {
  api::Request fields;
  if (!read_target("/?" + request.body, fields)) return fail(Errc::malformed, "The body is not a form");
  request.form = std::move(fields.query);
  return {};
}

std::string head_of(const api::Response& response, const api::Request& request, bool keep_alive) {
  const std::string_view reason = http::obsolete_reason(static_cast<http::status>(response.status));
  auto head = fmt::format("HTTP/1.{} {} {}\r\n", request.is_http_1_0 ? 0 : 1, response.status, reason);
  const auto add = [&](std::string_view name, std::string value) {
    std::erase_if(value, is_control);
    if (!value.empty()) head.append(name).append(": ").append(value).append("\r\n");
  };
  if (keep_alive == request.is_http_1_0) add("Connection", keep_alive ? "keep-alive" : "close");
  add("X-Content-Type-Options", "nosniff");
  add("X-Request-Id", request.id);
  for (const auto& [name, value] : response.headers) add(name, value);
  if (response.status != 304) {
    add("Content-Type", response.content_type);
    add("Content-Length", std::to_string(response.body.size() + response.lasting_body.size()));
  }
  return head + "\r\n";
}

}  // namespace deflake::server
