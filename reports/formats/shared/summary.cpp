#include "reports/formats/shared/summary.hpp"

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::reports {

Summary::Summary(std::string_view text) {
  static const RE2 item{R"(^(?:(\d{1,12}) ([a-z ]+)|([a-z ]+)=(\d{1,12}))$)"};
  for (const auto piece : split(text, ",")) {
    const auto found = groups<4>(item, piece);
    if (!found) continue;
    const auto [number, word, key, value] = *found;
    numbers_[std::string{word.empty() ? key : word}] = parse_integer(word.empty() ? value : number).value_or(0);
  }
}

std::int64_t Summary::sum(std::initializer_list<std::string_view> words) const {
  std::int64_t total = 0;
  for (const auto word : words) {
    if (const auto found = numbers_.find(word); found != numbers_.end()) total += found->second;
  }
  return total;
}

}  // namespace deflake::reports
