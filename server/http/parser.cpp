#include "server/http/parser.hpp"

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/http/parser.hpp>

#include "server/http/target.hpp"

namespace deflake::server {
namespace {

namespace http = boost::beast::http;
using boost::system::error_code;
using TakeBody = std::function<void(std::string_view)>;

// A Beast body that keeps nothing.
struct PassedOn {
  using value_type = const TakeBody*;

  class Reader {
   public:
    template <class Header>
    Reader(Header& /*header*/, value_type& take) : take_{take} {}

    void init(const boost::optional<std::uint64_t>& /*length*/, error_code& error) { error = {}; }
    void finish(error_code& error) { error = {}; }

    template <class Buffers>
    std::size_t put(const Buffers& buffers, error_code& error) {
      error = {};
      for (const auto buffer : boost::beast::buffers_range_ref(buffers))
        (*take_)({static_cast<const char*>(buffer.data()), buffer.size()});
      return boost::asio::buffer_size(buffers);
    }

   private:
    value_type& take_;
  };
  using reader = Reader;
};

template <class BeastText>
std::string_view view_of(const BeastText& text) {
  return {text.data(), text.size()};
}

}  // namespace

struct HttpParser::State {
  TakeBody take_body;
  std::optional<http::request_parser<PassedOn>> parser;
};

HttpParser::HttpParser(TakeBody take_body) : state_{std::make_unique<State>()} {
  state_->take_body = std::move(take_body);
  restart();
}

HttpParser::~HttpParser() = default;

void HttpParser::restart() {
  auto& parser = state_->parser.emplace();
  parser.header_limit(header_limit);
  parser.body_limit(UINT64_MAX);  // Each route has its own, which the session checks.
  parser.get().body() = &state_->take_body;
}

tl::expected<std::size_t, api::Response> HttpParser::feed(std::string_view bytes) {
  const bool had_head = has_head();
  std::size_t used = 0;
  error_code error;
  while (used < bytes.size() && !error && !is_done() && had_head == has_head()) {
    used += state_->parser->put(boost::asio::buffer(bytes.data() + used, bytes.size() - used), error);
  }
  const bool waits = error == http::error::need_more;
  if (error == http::error::header_limit || (waits && bytes.size() - used >= header_limit)) {
    return tl::unexpected{api::problem(431, fmt::format("The URL and headers are longer than {} bytes", header_limit))};
  }
  if (error && !waits) return tl::unexpected{api::problem(400, "The request is not valid HTTP: " + error.message())};
  return used;
}

bool HttpParser::has_begun() const { return state_->parser->got_some(); }
bool HttpParser::has_head() const { return state_->parser->is_header_done(); }
bool HttpParser::is_done() const { return state_->parser->is_done(); }
bool HttpParser::keep_alive() const { return state_->parser->get().keep_alive(); }

std::optional<std::uint64_t> HttpParser::content_length() const {
  const auto length = state_->parser->content_length();
  return length ? std::optional{*length} : std::nullopt;
}

Result<void> HttpParser::describe(api::Request& request) const {
  const auto& head = state_->parser->get();
  request.method = view_of(head.method_string());
  request.is_http_1_0 = head.version() == 10;
  for (const auto& field : head) {
    auto& value = request.headers[to_lower(view_of(field.name_string()))];
    if (!value.empty()) value += ", ";
    value += view_of(field.value());
  }
  return parse_target(view_of(head.target()), request);
}

std::string head_of(const api::Response& response, const api::Request& request, bool keep_alive) {
  const auto reason = http::obsolete_reason(static_cast<http::status>(response.status));
  auto head = fmt::format("HTTP/1.{} {} {}\r\n", request.is_http_1_0 ? 0 : 1, response.status, view_of(reason));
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
    add("Content-Length", std::to_string(response.body.size()));
  }
  return head + "\r\n";
}

}  // namespace deflake::server
