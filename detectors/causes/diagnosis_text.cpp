#include "detectors/causes/diagnosis_text.hpp"

#include <cmath>

#include "detectors/statistics.hpp"
#include "util/names.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t most_tests_named = 4;

std::string name_tests(const std::vector<Test>& tests) {
  if (tests.size() > most_tests_named) return count_of(std::ssize(tests), "test") + " that are yet to be narrowed down";
  std::vector<std::string> names(tests.size());
  std::ranges::transform(tests, names.begin(), typed_name);
  return join(names, " and ");
}

std::string name_seeds(const Seeds& seeds) {
  std::vector<std::string> names;
  for (const auto& [kind, value] : seeds) {
    if (kind != SeedKind::order) names.push_back(fmt::format("{} seed {}", name_of(kind), value));
  }
  return join(names, " and ");
}

std::string describe_clock(const Conditions& failing, const std::string& there, const std::string& control) {
  if (!failing.time_zone.empty())
    return fmt::format("The time zone decides it. In {} it {}, and in this machine's it {}.", failing.time_zone, there,
                       control);
  if (!failing.date.empty())
    return fmt::format("The date decides it. With the clock at {} it {}, and at another time it {}.", failing.date,
                       there, control);
  return fmt::format("The time zone decides it. In this machine's it {}, and in another it {}.", there, control);
}

std::string describe_load(const Conditions& failing, const std::string& there, const std::string& control) {
  if (failing.load == Load::cores)
    return fmt::format(
        "A busy machine makes it fail. With every core busy it {}, and otherwise it {}. Look for a sleep, a timeout or "
        "a race.",
        there, control);
  return fmt::format(
      "What runs beside it makes it fail. Beside {} it {}, and by itself it {}. Look for a port, a file or a database "
      "that they share.",
      failing.whole ? "the command's other workers" : "copies of itself", there, control);
}

std::string describe_unexplained(const Diagnosis& found, const std::string& there, const std::string& control) {
  if (found.leaves_files)
    return "No cause is named. Run alone, it did one thing at first and has done the other ever since, so a launch "
           "leaves something behind outside the checkout, or in a file that git tracks or ignores.";
  const auto& failing = found.reproducer;
  const auto where = failing.whole           ? "In the whole command"
                     : failing.after.empty() ? "Alone"
                                             : "After " + count_of(std::ssize(failing.after), "test");
  const auto other =
      found.control.total() == 0
          ? ""
          : fmt::format(", and {} it {}", failing.is_alone() ? "in the whole command" : "alone", control);
  return fmt::format("No cause is confirmed. {} it {}{}.", where, there, other);
}

std::string describe_cause(const Diagnosis& found) {
  const auto there = describe_failures(found.reproduced);
  const auto control = describe_failures(found.control);
  if (!found.cause) return describe_unexplained(found, there, control);
  switch (*found.cause) {
    case FlakeCause::broken:
      return fmt::format("It is broken, and not flaky. It {} alone, and nothing that was tried made it pass.", there);
    case FlakeCause::polluted:
      return fmt::format("It is polluted by {}. After {} it {}, and alone it {}.", name_tests(found.tests),
                         found.tests.size() == 1 ? "that" : "those", there, control);
    case FlakeCause::dependent:
      return fmt::format("It depends on {}. Alone it {}, and after {} it {}.", name_tests(found.tests), there,
                         found.tests.size() == 1 ? "that" : "those", control);
    case FlakeCause::seed:
      return fmt::format("A seed decides it. With {} it {}, and with any seeds it {}.",
                         name_seeds(found.reproducer.seeds), there, control);
    case FlakeCause::clock:
      return describe_clock(found.reproducer, there, control);
    case FlakeCause::load:
      return describe_load(found.reproducer, there, control);
    case FlakeCause::chance:
      return fmt::format("It fails by chance. It {}, and nothing that was tried changed that.", there);
    case FlakeCause::not_reproduced:
      break;
  }
  if (found.reproduced.total() == 0) return "It has not run.";
  return fmt::format("It never failed here. It passed {} alone, which puts its rate below {:.2g}% at 95% confidence.",
                     count_of(found.reproduced.total(), "time"),
                     std::min(99.0, 100 * (1 - std::pow(0.05, 1 / static_cast<double>(found.reproduced.total())))));
}

}  // namespace

std::string typed_name(const Test& test) {
  return contains(test.selector, ".py::") ? test.selector : join_present({test.suite, test.name}, "::");
}

std::string describe_failures(const Counts& counts) {
  return fmt::format("failed {} of {}", counts.failed, count_of(counts.total(), "time"));
}

std::string describe_diagnosis(const Diagnosis& diagnosis) {
  const bool has_failed = diagnosis.reproduced.failed > 0;
  return join_present({describe_cause(diagnosis),
                       diagnosis.leaves_files && diagnosis.cause
                           ? "It goes by files that tests leave in the checkout, so remove those before each try."
                           : "",
                       has_failed && !diagnosis.is_its_flake
                           ? "But that is another error than the one it flakes with in CI, which was not reproduced."
                           : "",
                       diagnosis.finished ? "" : "The search was cut short."},
                      " ");
}

std::int64_t runs_to_reproduce(const Counts& seen) {
  const auto rate = std::clamp(rate_quantile(seen.failed, seen.total(), 0.25), 0.003, 0.99);
  return seen.passed == 0 && seen.failed > 0 ? 1 : std::llround(std::ceil(std::log(0.01) / std::log1p(-rate)));
}

std::vector<std::string> words_to_name(const Test& test) {
  const auto name = typed_name(test);
  if (!contains(test.suite, "::") && !name.starts_with('-') && !name.starts_with('#')) return {name};
  return {"--test=" + test.name, "--suite=" + test.suite};
}

std::vector<std::string> words_to_reproduce(const Test& test, const Conditions& conditions, std::int64_t runs) {
  auto words = words_to_name(test);
  words.insert(words.begin(), "reproduce");
  for (const auto& other : conditions.after) words.push_back("--after=" + typed_name(other));
  if (conditions.whole) words.emplace_back("--whole");
  for (const auto& [kind, value] : conditions.seeds) words.push_back(fmt::format("--seed={}={}", name_of(kind), value));
  if (!conditions.time_zone.empty()) words.push_back("--time-zone=" + conditions.time_zone);
  if (!conditions.date.empty()) words.push_back("--date=" + conditions.date);
  if (conditions.load != Load::none) words.push_back(fmt::format("--load={}", name_of(conditions.load)));
  if (runs > 1) words.push_back(fmt::format("--count={}", runs));
  return words;
}

}  // namespace deflake::detectors
