#include "client/terminal.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

#include "reports/encoding.hpp"
#include "util/system/system.hpp"
#include "util/text.hpp"

namespace deflake::client {
namespace {

void write_line(std::FILE* stream, std::string_view line, Colour colour) {
  const bool coloured = colour != Colour::none && is_terminal(stream) && variable("NO_COLOR").empty();
  auto text = printable(line);
  // CI systems obey lines that begin like these.
  text = replace_all(replace_all(text, "##[", "# #["), "##vso[", "# #vso[");
  if (trim(text).starts_with("::")) text.insert(text.find("::"), "\\");
  text = coloured ? fmt::format("\x1B[3{}m{}\x1B[0m\n", static_cast<int>(colour), text) : text + "\n";
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text) {
  const auto valid = is_valid_utf8(text) ? std::string{text} : reports::to_utf8(std::string{text});
  std::string shown;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const auto byte = [&](std::size_t ahead) {
      return at + ahead < valid.size() ? static_cast<unsigned char>(valid[at + ahead]) : 0U;
    };
    const auto wide = 0x2000U + ((byte(1) & 0x3FU) << 6U) + (byte(2) & 0x3FU);
    if (is_control(valid[at])) {
      shown += valid[at] == '\n' ? "\\n" : valid[at] == '\t' ? " " : fmt::format("\\x{:02x}", byte(0));
    } else if (byte(0) == 0xC2 && byte(1) < 0xA0) {
      shown += fmt::format("\\x{:02x}", byte(1));
      at += 1;
    } else if (byte(0) == 0xE2 && ((wide >= 0x2028 && wide <= 0x202E) || (wide >= 0x2066 && wide <= 0x2069))) {
      shown += fmt::format("\\u{:04x}", wide);
      at += 2;
    } else {
      shown += valid[at];
    }
  }
  return shown;
}

void say(std::string_view line, Colour colour) { write_line(stdout, line, colour); }
void say_note(std::string_view line) { write_line(stderr, fmt::format("deflake: {}", line), Colour::none); }
void say_warning(std::string_view line) {
  write_line(stderr, fmt::format("deflake: warning: {}", line), Colour::yellow);
}
void say_error(std::string_view line) { write_line(stderr, fmt::format("deflake: {}", line), Colour::red); }

bool is_agreed_to(std::string_view question) {
  if (!is_terminal(stdin) || !is_terminal(stderr)) return false;
  fmt::print(stderr, "deflake: {} [y/N] ", question);
  std::array<char, 16> answer{};
  return std::fgets(answer.data(), answer.size(), stdin) != nullptr &&
         is_among(to_lower(trim(answer.data())), {"y", "yes"});
}

void say_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], std::min<std::size_t>(width_of(printable(row[column])), 70));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto cell = printable(row[column]);
      line += cell;
      if (column + 1 < row.size()) line.append(widths[column] + 2 - std::min(width_of(cell), widths[column]), ' ');
    }
    say(line);
  }
}

std::string title_of(std::string_view suite, std::string_view name) { return join_present({suite, name}, "::"); }

ProgressBar::ProgressBar(std::string what, std::int64_t total)
    : what_{std::move(what)}, total_{std::max<std::int64_t>(total, 1)} {}

ProgressBar::~ProgressBar() {
  if (last_step_ > 0 && is_terminal(stderr)) std::fputs("\r\x1B[K", stderr);
}

void ProgressBar::show(std::int64_t done, std::string_view remark) {
  done = std::min(done, total_);
  const auto line = join_present({fmt::format("{} {}/{}", what_, done, total_), remark}, ", ");
  if (is_terminal(stderr)) {
    constexpr std::int64_t width = 30;
    last_step_ = 1;
    fmt::print(stderr, "\r\x1B[K[{:<{}}] {}", std::string(done * width / total_, '#'), width, printable(line));
  } else if (const auto step = done * 10 / total_; std::exchange(last_step_, step) != step) {
    say_note(line);
  }
}

}  // namespace deflake::client
