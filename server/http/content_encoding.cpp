#include "server/http/content_encoding.hpp"

#include "reports/containers/gzip.hpp"
#include "util/text.hpp"

namespace deflake::server {

Error body_too_large(std::size_t limit) {
  return {Errc::too_large, "The body is refused: " + reports::upload_too_large(limit).detail};
}

Result<ContentEncoding> parse_content_encoding(const std::string& header) {
  const auto name = to_lower(trim(header));
  if (name.empty() || name == "identity") return ContentEncoding::identity;
  if (name == "gzip" || name == "x-gzip" || name == "deflate") return ContentEncoding::gzip;
  return fail(Errc::unsupported, "The Content-Encoding {} is not supported: use gzip, or none", quote(header));
}

Result<Spool> decode(Spool body, ContentEncoding encoding, std::size_t limit) {
  if (encoding == ContentEncoding::identity || body.size() == 0) return body;
  auto decoded = body.successor();
  reports::Inflater inflater{[&](std::string_view piece) { decoded.append(piece); }, limit};
  body.read([&](std::string_view piece) { return inflater.feed(piece); });
  if (const auto error = inflater.finish()) {
    return fail(error->code, "The body, whose Content-Encoding says gzip, is refused: {}", error->detail);
  }
  return decoded;
}

}  // namespace deflake::server
