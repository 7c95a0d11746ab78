#include "client/door/summary.hpp"

#include <cmath>

#include "client/terminal.hpp"
#include "detectors/door/repeats.hpp"

namespace deflake::client {
namespace {

using Some = std::vector<const Candidate*>;

Some those_that(std::span<const Candidate> candidates, const std::function<bool(const Candidate&)>& wanted) {
  Some some;
  for (const auto& candidate : candidates) {
    if (wanted(candidate)) some.push_back(&candidate);
  }
  return some;
}

std::string examples_among(const Some& some) {
  constexpr std::size_t most = 3;
  Words titles;
  for (const auto* one : std::span{some}.first(std::min(most, some.size())))
    titles.push_back(quote(title_of(one->vetted.test.suite, one->vetted.test.name)));
  return join(titles, ", ") +
         (some.size() > most ? fmt::format(" and {} more", with_commas(std::ssize(some) - 3)) : "");
}

std::string assurance_of(const Some& some) {
  std::int64_t fewest = INT64_MAX;
  for (const auto* one : some) fewest = std::min(fewest, passes_in(one->vetted.repeats));
  return fmt::format(
      "passed {} or more, so a flake that fails less than {:.0f}% of the time could have slipped through",
      count_of(fewest, "repeat"), std::ceil(100 * detectors::rate_shown_by(fewest)));
}

bool has_no_answer(const Candidate& candidate, const Settings& settings) {
  const auto& vetted = candidate.vetted;
  if (candidate.passes_to_clear > 0 && failures_in(detectors::attempts_here(vetted)) > 0) return false;
  return detectors::weigh_repeats(vetted, settings) == detectors::Vetted::open;
}

}  // namespace

std::string describe_candidates(std::span<const Candidate> candidates) {
  constexpr auto kinds = std::to_array<std::string_view>({"newly flaky", "new", "edited", "in an edited file"});
  std::map<std::string_view, std::int64_t> counts;
  for (const auto& one : candidates)
    ++counts[one.passes_to_clear > 0 ? "found flaky earlier" : kinds.at(static_cast<std::size_t>(one.vetted.why))];
  Words parts;
  for (const auto& [kind, count] : counts) parts.push_back(fmt::format("{} {}", with_commas(count), kind));
  return fmt::format("{}: {}", count_of(std::ssize(candidates), "test"), join(parts, ", "));
}

std::string describe_sound(std::span<const Candidate> candidates, double seconds, const Settings& settings) {
  const auto sound = those_that(candidates, [&](const Candidate& one) {
    return detectors::weigh_repeats(one.vetted, settings) == detectors::Vetted::sound;
  });
  if (sound.empty()) return "";
  return fmt::format("vetted {} in {:.0f} s. Each {}", count_of(std::ssize(sound), "test"), seconds,
                     assurance_of(sound));
}

Words describe_unvetted(std::span<const Candidate> candidates, double budget, const Settings& settings) {
  Words sentences;
  const auto with = [&](Hindrance hindrance, std::optional<bool> was_repeated = {}) {
    return those_that(candidates, [&](const Candidate& one) {
      return one.hindrance == hindrance && has_no_answer(one, settings) &&
             was_repeated.value_or(!one.vetted.repeats.empty()) != one.vetted.repeats.empty();
    });
  };
  const auto add = [&](const Some& some, std::string_view opening, std::string_view ending) {
    if (!some.empty()) sentences.push_back(fmt::format("{} {}{}", opening, examples_among(some), ending));
  };
  const auto out_of_time = fmt::format("The {:.0f} s for vetting (--vet-budget) ", budget);
  const auto cut_short = with(Hindrance::none, true);
  if (!cut_short.empty()) add(cut_short, out_of_time + "ran out on", ". Each " + assurance_of(cut_short));
  add(with(Hindrance::none, false), out_of_time + "left no time for",
      ", so any flake there could have slipped through");
  add(with(Hindrance::not_selected), "Not vetted, as the runner did not run them when asked by name:", "");
  if (const auto failing = with(Hindrance::keeps_failing); !failing.empty()) {
    std::string_view error = failing.front()->vetted.message;
    add(failing, "Not vetted, as they failed and did not pass again:",
        fmt::format(". They may need other tests, or leave something behind. The first said: {}",
                    shorten(take_line(error), 200)));
  }
  return sentences;
}

}  // namespace deflake::client
