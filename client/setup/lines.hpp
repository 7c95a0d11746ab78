#pragma once

#include <map>
#include <set>

#include "runners/runner.hpp"

namespace deflake::client {

// A pipeline's file as lines that nest by their indentation. It is edited by lines, and not as YAML, so that its
// comments, quotes and layout stay. Lines keep their numbers through all edits.
class Lines {
 public:
  using Words = runners::Words;
  static constexpr std::size_t none = SIZE_MAX;  // Also stands for the whole file, around its top level.

  explicit Lines(std::string_view text);

  std::size_t size() const { return lines_.size(); }
  const std::string& operator[](std::size_t at) const { return lines_[at]; }

  // "run" for both "run: x" and "- run: x", or "".
  std::string_view key(std::size_t at) const;
  // What follows the key or the dash, less a comment.
  std::string_view value(std::size_t at) const;
  bool is_item(std::size_t at) const { return trim(lines_[at]).starts_with("- ") || trim(lines_[at]) == "-"; }
  std::string indent(std::size_t at) const { return lines_[at].substr(0, lines_[at].find_first_not_of(" \t")); }
  // That of an item's own keys.
  std::string indent_within(std::size_t item) const;

  // The line in whose block this one stands. An item's later keys stand in its first line.
  std::size_t parent(std::size_t at) const;
  std::vector<std::size_t> children(std::size_t at) const;
  std::size_t child(std::size_t at, std::string_view name) const;
  // The nearest line around this one, or this one, whose parent has one of these keys.
  std::size_t entry_of(std::size_t at, std::initializer_list<std::string_view> keys) const;
  // The line after the last of its block.
  std::size_t end(std::size_t at) const;

  void insert(std::size_t before, const std::string& indent, const Words& added);
  void replace(std::size_t at, const std::string& line);
  void remove(std::size_t first, std::size_t end);
  void remove(std::size_t at) { at == none ? void() : remove(at, end(at)); }

  // As they are after the edits.
  Words edited(std::size_t first, std::size_t end) const;
  std::string text() const;
  // As `patch -p1` takes it.
  Words difference(const std::string& path) const;

 private:
  bool is_blank(std::size_t at) const { return trim(lines_[at]).empty() || trim(lines_[at]).starts_with('#'); }
  // A list may stand at the indentation of its key.
  std::size_t depth(std::size_t at) const { return 2 * indent(at).size() + (is_item(at) ? 1 : 0); }
  // Each after a space, a plus or a minus.
  Words marked(std::size_t first, std::size_t end) const;

  Words lines_;
  std::string ending_;
  std::map<std::size_t, Words> added_;
  std::map<std::size_t, std::string> replaced_;
  std::set<std::size_t> removed_;
};

}  // namespace deflake::client
