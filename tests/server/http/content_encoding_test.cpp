#include "server/http/content_encoding.hpp"

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>

#include <zlib.h>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace deflake::server {
namespace {

std::string compressed(const std::string& text) {
  auto size = compressBound(text.size());
  std::string bytes(size, '\0');
  compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return bytes.substr(0, size);
}

Result<std::string> decoded(const std::string& bytes, std::size_t limit) {
  const testing::Scratch scratch;
  std::atomic<std::int64_t> in_flight = 0;
  SpoolSpace space{scratch.path, 20'000'000, in_flight};
  Spool body{space};
  body.append(bytes);
  auto spool = decode(std::move(body), ContentEncoding::gzip, limit);
  CHECK(std::filesystem::is_empty(scratch.path));
  return spool.map([](Spool& content) { return content.take(); });
}

TEST_CASE("a body may fill its limit but not pass it, in memory or on disk") {
  for (const std::size_t size : {1, 65'536, 9'000'000}) {
    const std::string text(size, 'x');
    CHECK((decoded(compressed(text), size).value() == text));
    CHECK(decoded(compressed(text), size - 1).error().code == Errc::too_large);
  }
}

TEST_CASE("joined streams are one body, and a cut one is refused") {
  const auto first = compressed("first ");
  CHECK(decoded(first + compressed("second"), 100).value() == "first second");
  for (std::size_t size = 1; size < first.size(); ++size) {
    CHECK(decoded(first.substr(0, size), 100).error().detail.ends_with("the gzip data is cut off"));
  }
}

}  // namespace
}  // namespace deflake::server
