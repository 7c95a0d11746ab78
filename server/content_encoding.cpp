#include "server/content_encoding.hpp"

#include <array>
#include <new>
#include <optional>

#define ZLIB_CONST
#include <zlib.h>

#include "model/text.hpp"

namespace deflake::server {
namespace {

class Inflater {
 public:
  Inflater(Spool& out, std::size_t limit) : out_{out}, limit_{limit} {
    constexpr int gzip_or_zlib_header = 32;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_or_zlib_header) != Z_OK) throw std::bad_alloc{};
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  // False once there is an error.
  bool feed(std::string_view bytes) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    while (!error_ && (stream_.avail_in > 0 || (!ended_ && stream_.avail_out == 0))) step();
    return !error_;
  }

  std::optional<Error> finish() const {
    if (!error_ && !ended_) return Error{Errc::malformed, "The gzip body is cut off"};
    return error_;
  }

 private:
  void step() {
    if (ended_) inflateReset(&stream_);  // A gzip file may be several joined together.
    stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
    stream_.avail_out = static_cast<uInt>(buffer_.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    ended_ = status == Z_STREAM_END;
    const auto produced = buffer_.size() - stream_.avail_out;
    if (status != Z_OK && status != Z_BUF_ERROR && !ended_) {
      error_ = {Errc::malformed, fmt::format("Content-Encoding says gzip, but the body is not valid gzip ({})",
                                             stream_.msg == nullptr ? "unknown cause" : stream_.msg)};
    } else if (out_.size() + produced > limit_) {
      error_ = body_too_large(limit_);
    } else {
      out_.append({buffer_.data(), produced});
    }
  }

  Spool& out_;
  std::size_t limit_;
  z_stream stream_{};
  std::array<char, 65536> buffer_{};
  bool ended_ = false;
  std::optional<Error> error_;
};

}  // namespace

Error body_too_large(std::size_t limit) {
  return {Errc::too_large, fmt::format("The body is larger than the limit of {} MiB for this request, counted after "
                                       "decompression. Split the run into several uploads",
                                       limit >> 20)};
}

Result<ContentEncoding> parse_content_encoding(const std::string& header) {
  const auto name = to_lower(trim(header));
  if (name.empty() || name == "identity") return ContentEncoding::identity;
  if (name == "gzip" || name == "x-gzip" || name == "deflate") return ContentEncoding::gzip;
  return fail(Errc::unsupported, "The Content-Encoding {} is not supported: use gzip, or none", quote(header));
}

Result<Spool> decode(Spool body, ContentEncoding encoding, std::size_t limit) {
  if (encoding == ContentEncoding::identity || body.size() == 0) return body;
  Spool decoded{body.folder()};
  Inflater inflater{decoded, limit};
  body.read([&](std::string_view piece) { return inflater.feed(piece); });
  if (const auto error = inflater.finish()) return fail(*error);
  return decoded;
}

}  // namespace deflake::server
