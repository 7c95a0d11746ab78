#pragma once

#include <boost/beast/core/buffers_range.hpp>
#include <boost/beast/http/parser.hpp>

#include "api/http.hpp"

namespace deflake::server {

// A Beast body that keeps nothing.
struct PassedOn {
  using value_type = std::function<void(std::string_view)>;

  class Reader {
   public:
    template <class Header>
    Reader(Header& /*header*/, value_type& take) : take_{take} {}

    void init(const boost::optional<std::uint64_t>& /*length*/, boost::system::error_code& error) { error = {}; }
    void finish(boost::system::error_code& error) { error = {}; }

    template <class Buffers>
    std::size_t put(const Buffers& buffers, boost::system::error_code& error) {
      error = {};
      for (const auto buffer : boost::beast::buffers_range_ref(buffers))
        take_({static_cast<const char*>(buffer.data()), buffer.size()});
      return boost::asio::buffer_size(buffers);
    }

   private:
    value_type& take_;
  };
  using reader = Reader;
};

// Reads one request from bytes as they arrive.
class HttpParser : public boost::beast::http::request_parser<PassedOn> {
 public:
  // `take_body` gets each piece of the body, with any chunking undone.
  explicit HttpParser(PassedOn::value_type take_body);

  // Returns how many of the bytes it used, or else the answer to a broken request. It pauses after the head.
  tl::expected<std::size_t, api::Response> feed(std::string_view bytes);
  // Needs the head.
  Result<void> describe(api::Request& request) const;
};

// Sets the request's form from its body.
Result<void> parse_form(api::Request& request);

// The status line and the headers.
std::string head_of(const api::Response& response, const api::Request& request, bool keep_alive);

}  // namespace deflake::server
