#pragma once

#include <bitset>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <unordered_set>

namespace deflake::reports {

// A few names, such as those that failed, against which every name of a report is checked. Most are ruled out by
// their size and a few of their bytes. The names must outlive it.
class NameSet {
 public:
  void insert(std::string_view name) {
    names_.insert(name);
    marks_.set(mark_of(name));
  }

  bool contains(std::string_view name) const { return marks_[mark_of(name)] && names_.contains(name); }
  bool empty() const { return names_.empty(); }

 private:
  static constexpr int mark_bits = 12;

  static std::size_t mark_of(std::string_view name) {
    std::uint64_t middle = 0;
    std::uint64_t end = 0;
    if (name.size() >= sizeof end) {
      std::memcpy(&middle, name.data() + (name.size() - sizeof end) / 2, sizeof middle);
      std::memcpy(&end, name.data() + name.size() - sizeof end, sizeof end);
    }
    constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;
    return ((middle * mixer + end) * mixer + name.size()) * mixer >> (64 - mark_bits);
  }

  std::bitset<std::size_t{1} << mark_bits> marks_;
  std::unordered_set<std::string_view> names_;
};

}  // namespace deflake::reports
