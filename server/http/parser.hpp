#pragma once

#include "api/http.hpp"

namespace deflake::server {

// Reads one request from bytes as they arrive.
class HttpParser {
 public:
  static constexpr std::size_t header_limit = std::size_t{64} * 1024;

  // `take_body` gets each piece of the body, with any chunking undone.
  explicit HttpParser(std::function<void(std::string_view)> take_body);
  ~HttpParser();

  void restart();
  // Returns how many of the bytes it used, or else the answer to a broken request. It pauses after the head.
  tl::expected<std::size_t, api::Response> feed(std::string_view bytes);

  bool has_begun() const;
  bool has_head() const;
  bool is_done() const;

  // These need the head.
  Result<void> describe(api::Request& request) const;
  std::optional<std::uint64_t> content_length() const;
  bool keep_alive() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The status line and the headers.
std::string head_of(const api::Response& response, const api::Request& request, bool keep_alive);

}  // namespace deflake::server
