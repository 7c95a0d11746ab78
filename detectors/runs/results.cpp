#include "detectors/runs/results.hpp"

#include <tuple>

#include "detectors/runs/infrastructure.hpp"
#include "detectors/runs/mismatch.hpp"
#include "detectors/runs/particulars.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t variant_size = 1000;  // It is part of keys, which PostgreSQL holds to 2,700 bytes.

struct Entry {
  TestId test;
  const Execution* execution;
};

using PartKey = std::tuple<std::string_view, bool, bool>;

std::string variant_in(const Run& run, const Execution& execution) {
  auto variant = join_present({run.variant, execution.variant}, "/");
  if (variant.size() <= variant_size) return variant;
  return fmt::format("{}{:016x}", shorten(variant, variant_size - 16), digest_of(variant).low);
}

class Arranger {
 public:
  Arranger(const Run& run, const FailureTexts& texts, Trust trust, const Settings& settings)
      : run_{run}, texts_{texts}, trust_{trust}, infrastructure_{settings} {}

  // The executions of one test in one variant, in order. Tests come in the order of their ids.
  void add(std::span<const Entry> entries) {
    const auto test = entries.front().test;
    if (results_.tests.empty() || results_.tests.back() != test) results_.tests.push_back(test);
    bool ran = false;
    bool failed = false;
    for (const auto& [id, execution] : entries) {
      if (execution->outcome == Outcome::skipped) continue;
      ran = true;
      failed |= execution->outcome == Outcome::failed;
      add_execution(id, *execution);
    }
    if (ran && std::exchange(last_run_, test) != test) ++results_.tests_run;
    if (!ran) part_for(*entries.front().execution).skipped.push_back(test);
    if (failed) add_failure(entries);
  }

  Results finish() {
    std::ranges::stable_sort(results_.parts, {}, &RunPart::variant);
    return std::move(results_);
  }

 private:
  bool is_isolated(const Execution& execution) const { return run_.isolated || execution.isolated; }

  RunPart& part_for(const Execution& execution) {
    const PartKey key{execution.variant, is_isolated(execution), execution.replayed};
    if (!part_indexes_.empty() && last_part_->first == key) return results_.parts[last_part_->second];
    const auto [found, added] = part_indexes_.try_emplace(key, results_.parts.size());
    last_part_ = found;
    if (added) {
      results_.parts.push_back(
          {variant_in(run_, execution), is_isolated(execution), trust_.passes && !execution.replayed});
    }
    return results_.parts[found->second];
  }

  void add_execution(TestId test, const Execution& execution) {
    auto& part = part_for(execution);
    if (part.ran.empty() || part.ran.back() != test) {
      part.ran.push_back(test);
    } else {
      ++part.repeats.try_emplace(part.repeats.end(), test, 1)->second;
    }
    part.durations_ms.push_back(execution.duration_ms);
  }

  void add_failure(std::span<const Entry> entries) {
    Failure failure{
        .run = run_.id, .test = entries.front().test, .variant = variant_in(run_, *entries.front().execution)};
    // A replayed attempt says nothing about this commit, so it counts only where there is no fresh failure.
    const bool fresh = std::ranges::any_of(entries, [](const Entry& entry) {
      return entry.execution->outcome == Outcome::failed && !entry.execution->replayed;
    });
    failure.reliable = trust_.failures && fresh;
    std::vector<const Execution*> failed;
    for (const auto& entry : entries) {
      const auto& execution = *entry.execution;
      if (execution.outcome == Outcome::skipped || execution.replayed == fresh) continue;
      const bool passed = execution.outcome == Outcome::passed;
      failure.attempts += is_isolated(execution) ? (passed ? 'p' : 'f') : (passed ? 'P' : 'F');
      if (passed) continue;
      failed.push_back(&execution);
      failure.duration_ms += std::max(execution.duration_ms, 0);
    }
    // A test that needs its neighbours fails alone for that reason, which says nothing of how it flakes among them.
    if (contains(failure.attempts, "F") && contains(failure.attempts, "P"))
      std::erase_if(failed, [&](const Execution* execution) { return is_isolated(*execution); });
    // Some runners keep only the last attempt's error, and an attempt without one is no other kind of failure.
    const auto is_silent = [&](const Execution* execution) { return texts_.at(execution).headline.empty(); };
    if (!std::ranges::all_of(failed, is_silent)) std::erase_if(failed, is_silent);
    describe(failure, failed);
    results_.failures.push_back(std::move(failure));
    results_.last_failures.push_back(failed.back());
  }

  void describe(Failure& failure, const std::vector<const Execution*>& failed) {
    bool all_match = true;
    for (const auto* execution : failed) {
      const auto& text = texts_.at(execution);
      const auto& [headline, signature, mismatch, particulars] =
          std::tie(text.headline, text.signature, text.mismatch, text.particulars);
      results_.signatures.try_emplace(signature.id, signature);
      failure.signature = signature.id;
      failure.signatures.insert(signature.id);
      failure.message = headline;
      add_attempt(failure.particulars, particulars);
      failure.is_error = execution->is_error;
      widen(failure.mismatch, mismatch);
      if (all_match) failure.infrastructure = infrastructure_.match(execution->message, execution->trace);
      all_match = !failure.infrastructure.empty();
    }
  }

  const Run& run_;
  const FailureTexts& texts_;
  Trust trust_;
  InfrastructureMatcher infrastructure_;
  Results results_;
  TestId last_run_;
  std::map<PartKey, std::size_t> part_indexes_;
  std::map<PartKey, std::size_t>::iterator last_part_;
};

}  // namespace

std::span<const Failure> Results::failures_of(TestId test) const {
  return {std::ranges::lower_bound(failures, test, {}, &Failure::test),
          std::ranges::upper_bound(failures, test, {}, &Failure::test)};
}

const Failure* Results::failure_of(TestId test, const std::string& variant) const {
  const auto own = failures_of(test);
  const auto found = std::ranges::lower_bound(own, variant, {}, &Failure::variant);
  return found != own.end() && found->variant == variant ? &*found : nullptr;
}

Attempts Results::passes_in(TestId test, const std::string& variant) const {
  Attempts passes;
  for (auto part = std::ranges::lower_bound(parts, variant, {}, &RunPart::variant);
       part != parts.end() && part->variant == variant; ++part)
    passes += passes_of(*part, test);
  return passes;
}

Results arrange(const Run& run, std::span<const Execution> executions, std::span<const TestId> ids,
                const FailureTexts& texts, Trust trust, const Settings& settings) {
  std::vector<Entry> entries;
  entries.reserve(executions.size());
  for (std::size_t index = 0; index < executions.size(); ++index) entries.push_back({ids[index], &executions[index]});
  const auto before = [&](const Entry& a, const Entry& b) {
    if (a.test != b.test) return a.test < b.test;
    const auto& [first, second] = std::tie(a.execution->variant, b.execution->variant);
    const bool is_cut = run.variant.size() + std::max(first.size(), second.size()) >= variant_size;
    return is_cut ? variant_in(run, *a.execution) < variant_in(run, *b.execution) : first < second;
  };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) std::stable_sort(entries.begin(), entries.end(), before);

  Arranger arranger{run, texts, trust, settings};
  for (auto begin = entries.begin(); begin != entries.end();) {
    const auto end = std::find_if(begin + 1, entries.end(), [&](const Entry& entry) { return before(*begin, entry); });
    arranger.add({begin, end});
    begin = end;
  }
  return arranger.finish();
}

}  // namespace deflake::detectors
