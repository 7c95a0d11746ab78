#pragma once

#include "model/verdicts/verdict.hpp"

// The answer to an upload, as a client reads it. responses.hpp writes it.
namespace deflake::wire {

// It has what a client acts on or shows. The rest of the RunAnswer keeps its defaults.
struct Answer : RunAnswer {
  std::string json;  // As it came.
  std::string url;
  std::map<TestId, std::string> test_urls;
  // A newer server's words that we lack, by the index of their failure or decision. Such a cause reads as
  // `new_failure`, and is excused if the server says so.
  std::map<std::size_t, std::string> newer_causes;
  std::map<std::size_t, std::string> newer_actions;

  std::string_view cause_of(std::size_t failure) const;
  std::string_view action_of(std::size_t decision) const;
  std::string url_of(const Test& test) const { return test_urls.contains(test.id) ? test_urls.at(test.id) : ""; }
};

// Nullopt for anything else, such as a proxy's page.
std::optional<Answer> parse_answer(const std::string& text);

}  // namespace deflake::wire
