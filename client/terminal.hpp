#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

// All that the client prints goes through here, since most of it is other people's text.
namespace deflake::client {

enum class Colour { none, red, green, yellow };

// On one line, with control characters, and those that reorder text, spelled out.
std::string printable(std::string_view text);

// A line of standard output. It has colour only on a terminal.
void say(std::string_view line, Colour colour = Colour::none);

// Lines of standard error, after "deflake: ".
void say_note(std::string_view line);
void say_warning(std::string_view line);
void say_error(std::string_view line);

// Asks the person at the terminal. Without one, the answer is no.
bool is_agreed_to(std::string_view question);

// In columns; the first row is the heading.
void say_table(const std::vector<std::vector<std::string>>& rows);

// "suite::name", or the name alone.
std::string title_of(std::string_view suite, std::string_view name);

// A bar on a terminal, and elsewhere a line for each tenth.
class ProgressBar {
 public:
  ProgressBar(std::string what, std::int64_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::int64_t done, std::string_view remark = {});

 private:
  std::string what_;
  std::int64_t total_;
  std::int64_t last_step_ = 0;
};

}  // namespace deflake::client
