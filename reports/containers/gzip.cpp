#include "reports/containers/gzip.hpp"

#include <array>
#include <new>

#define ZLIB_CONST
#include <zlib.h>

namespace deflake::reports {

struct Inflater::State {
  std::function<void(std::string_view)> sink;
  std::size_t limit = 0;
  std::size_t size = 0;
  z_stream stream{};
  std::array<char, 65536> buffer{};
  bool ended = false;
  std::optional<Error> error;

  void step() {
    if (ended && *stream.next_in == 0) {  // tar pads what it writes to a pipe.
      ++stream.next_in;
      --stream.avail_in;
      return;
    }
    if (ended) inflateReset(&stream);  // A gzip file may be several joined together.
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = static_cast<uInt>(buffer.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    ended = status == Z_STREAM_END;
    const auto produced = buffer.size() - stream.avail_out;
    size += produced;
    if (status != Z_OK && status != Z_BUF_ERROR && !ended) {
      error = {Errc::malformed,
               fmt::format("it is not valid gzip ({})", stream.msg == nullptr ? "unknown cause" : stream.msg)};
    } else if (size > limit) {
      error = upload_too_large(limit);
    } else {
      sink({buffer.data(), produced});
    }
  }
};

std::string gzip(std::string_view bytes) {
  constexpr int gzip_header = 16;
  constexpr int quick_level = 3;
  z_stream stream{};
  if (deflateInit2(&stream, quick_level, Z_DEFLATED, MAX_WBITS + gzip_header, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    throw std::bad_alloc{};
  std::string packed;
  std::array<char, 65536> buffer;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    const auto piece = bytes.substr(0, 1 << 30);
    stream.next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream.avail_in = static_cast<uInt>(piece.size());
    stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream.avail_out = static_cast<uInt>(buffer.size());
    status = deflate(&stream, piece.size() == bytes.size() ? Z_FINISH : Z_NO_FLUSH);
    bytes.remove_prefix(piece.size() - stream.avail_in);
    packed.append(buffer.data(), buffer.size() - stream.avail_out);
  }
  deflateEnd(&stream);
  return packed;
}

Error upload_too_large(std::size_t limit) {
  return {Errc::too_large, fmt::format("it is larger than the limit of {} MiB, counted after decompression. Split the "
                                       "run into several uploads",
                                       limit >> 20)};
}

Inflater::Inflater(std::function<void(std::string_view)> sink, std::size_t limit)
    : state_{std::make_unique<State>(State{std::move(sink), limit})} {
  constexpr int gzip_or_zlib_header = 32;
  if (inflateInit2(&state_->stream, MAX_WBITS + gzip_or_zlib_header) != Z_OK) throw std::bad_alloc{};
}

Inflater::~Inflater() { inflateEnd(&state_->stream); }

bool Inflater::feed(std::string_view bytes) {
  auto& state = *state_;
  state.stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  state.stream.avail_in = static_cast<uInt>(bytes.size());
  while (!state.error && (state.stream.avail_in > 0 || (!state.ended && state.stream.avail_out == 0))) state.step();
  return !state.error;
}

std::optional<Error> Inflater::finish() const {
  if (!state_->error && !state_->ended) return Error{Errc::malformed, "the gzip data is cut off"};
  return state_->error;
}

}  // namespace deflake::reports
