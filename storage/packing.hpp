#pragma once

#include "model/causes/recipe.hpp"
#include "model/runs/test_set.hpp"

// The encodings of BYTEA columns. Each begins with a byte that says how the rest is compressed: 0 for not at all,
// 1 for one zstd frame. Numbers are LEB128 varints. Unpacking throws StorageError on damaged bytes.
namespace deflake::storage {

std::string pack_text(std::string_view text);
std::string unpack_text(std::string_view packed);

// The gaps between ascending ids.
std::string pack_test_set(const TestSet& tests);
TestSet unpack_test_set(std::string_view packed);

// For each worker its number of tests, and then the step from each id to the next, with the sign in the lowest bit.
// It is packed as any text is.
std::string encode_order(const Order& order);
Order unpack_order(std::string_view packed);

// A gap between ids, then a count, and so on.
std::string pack_repeats(const std::map<TestId, std::int64_t>& repeats);
std::map<TestId, std::int64_t> unpack_repeats(std::string_view packed);

// Milliseconds plus one, so that 0 is an unknown duration.
std::string pack_durations(const std::vector<std::int32_t>& durations_ms);
// That of the execution at `index`, if it is known.
std::optional<std::int64_t> unpack_duration(std::string_view packed, std::int64_t index);

// Names a set by its members, whatever version of zstd compresses it.
std::string encode_gaps(const TestSet& tests);

}  // namespace deflake::storage
