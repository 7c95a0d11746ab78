#pragma once

#include <array>

#include "model/runs/test.hpp"

namespace deflake {

// PyTorch's way of naming, matching and listing tests. docs/pytorch.md has the rules.

constexpr std::string_view main_module = "__main__.";

constexpr auto pytorch_platforms = std::to_array<std::string_view>(
    {"asan", "dynamo", "inductor", "linux", "mac", "macos", "rocm", "slow", "win", "windows", "xpu"});
bool is_pytorch_platform(std::string_view platform);
// Its two spellings of one platform: "mac" for "macos", and so on. Any other gives itself.
std::string_view synonym_of(std::string_view platform);

// What follows the last dot.
std::string_view class_of(std::string_view suite);
// Without a dtype at its end, and a device before that.
std::string_view generic_name(std::string_view name);
// Whether an entry for `listed` covers this test.
bool matches_as_pytorch(const Test& listed, std::string_view suite, std::string_view name);

}  // namespace deflake
