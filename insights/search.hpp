#pragma once

#include "model/runs/test.hpp"

namespace deflake::insights {

// How well a test answers a search, the best first.
enum class Closeness { exact, beginning, part, words, none };

// What a person types, or pastes from a runner's log. Letter case makes no difference.
class Search {
 public:
  explicit Search(std::string_view text);

  Closeness closeness_of(const Test& test) const;
  bool finds(const Test& test) const { return closeness_of(test) != Closeness::none; }

  // ASCII, in lower case, that is in the suite, name, file or selector of each test that it finds.
  const std::string& sieve() const { return sieve_; }
  // What may be a test's whole name, as it was typed.
  const std::set<std::string>& names() const { return names_; }

  // Of a pull request, an issue or a run: "123", "#123", or an address that ends in one.
  std::optional<std::int64_t> number() const { return number_; }
  // The start of a commit's hash, or else empty.
  const std::string& hash() const { return hash_; }

 private:
  std::string whole_;  // These three are folded.
  std::string id_;     // Without what a log puts around it.
  std::vector<std::string> words_;
  std::string sieve_;
  std::set<std::string> names_;
  std::optional<std::int64_t> number_;
  std::string hash_;
};

}  // namespace deflake::insights
