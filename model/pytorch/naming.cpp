#include "model/pytorch/naming.hpp"

#include <utility>

namespace deflake {
namespace {

// Removes the last "_word" if it is one of these.
bool drop_suffix(std::string_view& name, std::initializer_list<std::string_view> words) {
  const auto last = name.rfind('_');
  if (last == name.npos || !is_among(name.substr(last + 1), words)) return false;
  name = name.substr(0, last);
  return true;
}

}  // namespace

bool is_pytorch_platform(std::string_view platform) { return std::ranges::count(pytorch_platforms, platform) > 0; }

std::string_view synonym_of(std::string_view platform) {
  for (const auto& [brief, whole] : {std::pair{"mac", "macos"}, std::pair{"win", "windows"}}) {
    if (platform == brief) return whole;
    if (platform == whole) return brief;
  }
  return platform;
}

std::string_view class_of(std::string_view suite) { return suite.substr(suite.rfind('.') + 1); }

std::string_view generic_name(std::string_view name) {
  if (drop_suffix(name, {"bool", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "bfloat16",
                         "float16", "float32", "float64", "complex32", "complex64", "complex128"})) {
    drop_suffix(name, {"cpu", "cuda", "xpu", "mps", "xla", "hpu", "meta", "lazy"});
  }
  return name;
}

bool matches_as_pytorch(const Test& listed, std::string_view suite, std::string_view name) {
  return name.starts_with(listed.name) && (name == listed.name || generic_name(name) == listed.name) &&
         class_of(suite).starts_with(class_of(listed.suite));
}

}  // namespace deflake
