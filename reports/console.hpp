#pragma once

#include "reports/builder.hpp"

namespace deflake::reports {

// Text without a terminal's colour codes and other escape sequences.
std::string without_escapes(std::string_view text);

// What a program printed, from a CI log or an issue: without escapes, the timestamp before each line, and the marks
// of quoted text. Lines keep their numbers.
std::string plain_log(std::string_view text);

// Gives a reader each line of a log, and then tells it how many there were.
template <class Reader>
void read_each_line(std::string_view log, Builder& out) {
  Reader reader{out};
  std::size_t lines = 0;
  for (; !log.empty() && !out.refused(); ++lines) reader.read_line(take_line(log));
  reader.finish(lines);
}

// A Python run that dies early prints no closing line, and so would go unseen after one that did.
void check_for_python_crash(std::string_view line, Builder& out);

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
