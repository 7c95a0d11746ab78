#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

namespace deflake::reports {

// The numbers of a closing line, in any mix of "2 failed, 128 passed" and "failures=12, errors=7".
class Summary {
 public:
  Summary() = default;
  explicit Summary(std::string_view text);

  std::int64_t sum(std::initializer_list<std::string_view> words) const;
  bool has(std::string_view word) const { return numbers_.contains(word); }

 private:
  std::map<std::string, std::int64_t, std::less<>> numbers_;
};

}  // namespace deflake::reports
