#include "storage/packing.hpp"

#include <utility>

#include <zstd.h>

#include "storage/connection.hpp"

namespace deflake::storage {
namespace {

constexpr char plain = 0;
constexpr char compressed = 1;
constexpr std::size_t worth_compressing = 64;
constexpr unsigned long long largest_unpacked = 1ULL << 30;

[[noreturn]] void damaged() { throw StorageError{"a packed column is damaged"}; }

void put(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

std::int64_t take(std::string_view& in) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !in.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(in.front());
    in.remove_prefix(1);
    value |= static_cast<std::uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return static_cast<std::int64_t>(value);
  }
  damaged();
}

}  // namespace

std::string pack_text(std::string_view text) {
  if (text.size() >= worth_compressing) {
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
    std::string packed(1 + ZSTD_compressBound(text.size()), compressed);
    const auto size = ZSTD_compressCCtx(context.get(), &packed[1], packed.size() - 1, text.data(), text.size(), 3);
    if (ZSTD_isError(size) == 0 && size < text.size()) return packed.substr(0, 1 + size);
  }
  return plain + std::string{text};
}

std::string unpack_text(std::string_view packed) {
  if (packed.starts_with(plain)) return std::string{packed.substr(1)};
  if (!packed.starts_with(compressed)) damaged();
  packed.remove_prefix(1);
  const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  if (size > largest_unpacked) damaged();
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string text(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), text.data(), size, packed.data(), packed.size()) != size) damaged();
  return text;
}

std::string encode_gaps(const TestSet& tests) {
  std::string bytes;
  TestId previous;
  for (const auto test : tests) {
    put(bytes, test.value - previous.value);
    previous = test;
  }
  return bytes;
}

std::string pack_test_set(const TestSet& tests) { return pack_text(encode_gaps(tests)); }

TestSet unpack_test_set(std::string_view packed) {
  const auto bytes = unpack_text(packed);
  TestSet tests;
  tests.reserve(bytes.size());
  TestId test;
  for (std::string_view rest = bytes; !rest.empty();) tests.emplace_back(test.value += take(rest));
  return tests;
}

std::string encode_order(const Order& order) {
  std::string bytes;
  TestId previous;
  for (const auto& tests : order) {
    put(bytes, tests.size());
    for (const auto test : tests) {
      const auto step = test.value - std::exchange(previous, test).value;
      put(bytes, step < 0 ? -2 * step - 1 : 2 * step);
    }
  }
  return bytes;
}

Order unpack_order(std::string_view packed) {
  const auto bytes = unpack_text(packed);
  Order order;
  TestId test;
  for (std::string_view rest = bytes; !rest.empty();) {
    auto& tests = order.emplace_back();
    for (auto left = take(rest); left > 0; --left) {
      const auto step = take(rest);
      tests.emplace_back(test.value += step % 2 == 1 ? -(step + 1) / 2 : step / 2);
    }
  }
  return order;
}

std::string pack_repeats(const std::map<TestId, std::int64_t>& repeats) {
  std::string bytes;
  TestId previous;
  for (const auto& [test, count] : repeats) {
    put(bytes, test.value - previous.value);
    put(bytes, count);
    previous = test;
  }
  return pack_text(bytes);
}

std::map<TestId, std::int64_t> unpack_repeats(std::string_view packed) {
  const auto bytes = unpack_text(packed);
  std::map<TestId, std::int64_t> repeats;
  TestId test;
  for (std::string_view rest = bytes; !rest.empty();) {
    test.value += take(rest);
    repeats.emplace_hint(repeats.end(), test, take(rest));
  }
  return repeats;
}

std::string pack_durations(const std::vector<std::int32_t>& durations_ms) {
  // Short and long ones come in no order, so the usual two sizes are written without a branch.
  std::string bytes(durations_ms.size() * 5, '\0');
  auto* out = bytes.data();
  for (const std::int64_t duration : durations_ms) {
    auto value = static_cast<std::uint32_t>(duration + 1);
    for (; value >= 0x4000; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    const std::uint32_t more = value >= 0x80 ? 1 : 0;
    out[0] = static_cast<char>(value | more << 7);
    out[1] = static_cast<char>(value >> 7);
    out += 1 + more;
  }
  bytes.resize(out - bytes.data());
  return pack_text(bytes);
}

std::optional<std::int64_t> unpack_duration(std::string_view packed, std::int64_t index) {
  const auto bytes = unpack_text(packed);
  std::string_view rest = bytes;
  for (; index > 0 && !rest.empty(); rest.remove_prefix(1))
    index -= static_cast<unsigned char>(rest.front()) < 0x80 ? 1 : 0;
  const auto stored = take(rest);
  return stored == 0 ? std::nullopt : std::optional{stored - 1};
}

}  // namespace deflake::storage
