#include "detectors/flakes/same_failure.hpp"

#include "detectors/runs/particulars.hpp"
#include "model/runs/redaction.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::detectors {
namespace {

using Known = std::span<const Particulars>;

const Particulars* first_worded_as(const Particulars& now, Known known) {
  const auto found = std::ranges::find(known, now.wording, &Particulars::wording);
  return found == known.end() ? nullptr : &*found;
}

// A known statement with this error, if none of them is this failure's.
const Particulars* other_statement(const Particulars& now, Known known) {
  const Particulars* other = nullptr;
  for (const auto& one : known) {
    if (one.wording != now.wording || one.statement.empty()) continue;
    if (same_but_for_secrets(one.statement, now.statement) || now.statement.empty()) return nullptr;
    if (other == nullptr) other = &one;
  }
  return other;
}

std::string contrast_statements(std::string_view now, std::string_view known) {
  auto ours = take_line(now);
  auto theirs = take_line(known);
  while (ours == theirs && !now.empty() && !known.empty()) {
    ours = take_line(now);
    theirs = take_line(known);
  }
  if (ours != theirs) return fmt::format("it fails at {}, and the known failure at {}", quote(ours), quote(theirs));
  return now.empty()
             ? fmt::format("it fails at {}, and the known failure went on to {}", quote(ours), quote(take_line(known)))
             : fmt::format("it goes on to {}, and the known failure ends at {}", quote(take_line(now)), quote(theirs));
}

// Those that do not show their statement may have been at any.
Particulars known_at_statement(const Particulars& now, Known known) {
  Particulars all{.failures = 0};
  for (const auto& one : known) {
    const bool elsewhere =
        !same_but_for_secrets(one.statement, now.statement) && !one.statement.empty() && !now.statement.empty();
    if (one.wording != now.wording || elsewhere) continue;
    if (all.failures == 0) all.values = one.values;
    keep_shared_values(all, one);
    all.failures += one.failures;
  }
  return all;
}

// How many failures must agree on a value before it is no coincidence. A code names an error, and measures nothing.
std::int64_t failures_to_fix(std::string_view place, std::string_view known, std::string_view now) {
  static const RE2 code{R"((?i)(?:status|code|errno|signal|^http|^winerror|^sqlstate) 1$)"};
  static const RE2 http_status{R"(^(?:20[0-6]|30[1-8]|4[012]\d|50[0-4])$)"};
  if (finds(code, place) || (finds(http_status, known) && finds(http_status, now))) return 1;
  return known.size() >= 3 ? 2 : 3;
}

std::optional<std::string> other_value(const Particulars& now, const Particulars& known) {
  for (const auto& [place, value] : known.values) {
    const auto found = now.values.find(place);
    const auto ours = found == now.values.end() ? "" : found->second;
    if (ours == value || known.failures < failures_to_fix(place, value, ours)) continue;
    return fmt::format(
        "it has {} where {} {}", ours.empty() ? "another value" : quote(ours),
        known.failures == 1 ? "the known failure has" : fmt::format("all {} known failures have", known.failures),
        quote(value));
  }
  return std::nullopt;
}

std::optional<std::string> other_particular(const Failure& failure, Known known) {
  for (const auto& now : failure.particulars) {
    if (const auto* other = other_statement(now, known)) return contrast_statements(now.statement, other->statement);
    if (auto value = other_value(now, known_at_statement(now, known))) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> why_not_the_same_failure(const Failure& failure, const std::set<SignatureId>& signatures,
                                                    std::span<const Particulars> known) {
  auto unknown = failure.signatures;
  for (const auto& now : failure.particulars) {
    if (first_worded_as(now, known) != nullptr) unknown.erase(now.signature);
  }
  if (!std::ranges::includes(signatures, unknown)) return "it has never flaked with this error";
  return other_particular(failure, known);
}

bool fails_at_another_statement(const Failure& failure, std::span<const Particulars> known) {
  const auto is_elsewhere = [&](const Particulars& now) { return other_statement(now, known) != nullptr; };
  return !failure.particulars.empty() && std::ranges::all_of(failure.particulars, is_elsewhere);
}

std::vector<Particulars> particulars_among(std::span<const PastFailure> flakes) {
  std::vector<Particulars> known;
  for (const auto& flake : flakes) {
    if (flake.change.is_mainline()) add_known(known, flake.failure.particulars);
  }
  const auto of_mainline = known;
  std::vector<const PastFailure*> contrary;
  for (const auto& flake : flakes) {
    if (flake.change.is_mainline()) continue;
    if (other_particular(flake.failure, of_mainline)) {
      contrary.push_back(&flake);
    } else {
      add_known(known, flake.failure.particulars);
    }
  }
  const auto of_one_change = [&](const PastFailure* flake) { return same_change(flake->change, contrary[0]->change); };
  if (std::ranges::all_of(contrary, of_one_change)) return known;
  for (const auto* flake : contrary) add_known(known, flake->failure.particulars);
  return known;
}

}  // namespace deflake::detectors
