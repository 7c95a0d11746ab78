#include "cli/printing.hpp"

namespace deflake::cli {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; });
}

}  // namespace

void say_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], std::min<std::size_t>(width_of(client::printable(row[column])), 70));
    }
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto cell = client::printable(row[column]);
      line += cell;
      if (column + 1 < row.size()) line.append(widths[column] + 2 - std::min(width_of(cell), widths[column]), ' ');
    }
    say(line);
  }
}

}  // namespace deflake::cli
