#include "detectors/results.hpp"

#include <algorithm>
#include <tuple>

#include "detectors/signature.hpp"
#include "model/text.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t message_size = 500;

struct Entry {
  TestId test;
  const Execution* execution;
};

class Arranger {
 public:
  Arranger(const Run& run, const std::map<const Execution*, Signature>& signatures, Trust trust)
      : run_{run}, signatures_{signatures}, trust_{trust} {}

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
    if (!ran) part_for(*entries.front().execution).skipped.push_back(test);
    if (failed) add_failure(entries);
  }

  Results finish() { return std::move(results_); }

 private:
  std::string variant_of(const Execution& execution) const {
    if (execution.variant.empty() || run_.variant.empty()) return run_.variant + std::string{execution.variant};
    return run_.variant + "/" + std::string{execution.variant};
  }

  bool is_isolated(const Execution& execution) const { return run_.isolated || execution.isolated; }

  RunPart& part_for(const Execution& execution) {
    const auto [found, added] = part_indexes_.try_emplace(
        {execution.variant, is_isolated(execution), execution.replayed}, results_.parts.size());
    if (added) {
      results_.parts.push_back({variant_of(execution), is_isolated(execution), trust_.passes && !execution.replayed});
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
    Failure failure{.run = run_.id, .test = entries.front().test, .variant = variant_of(*entries.front().execution)};
    // A replayed attempt says nothing about this commit, so it counts only where there is no fresh failure.
    const bool fresh = std::ranges::any_of(entries, [](const Entry& entry) {
      return entry.execution->outcome == Outcome::failed && !entry.execution->replayed;
    });
    failure.evidence = trust_.failures && fresh;
    const Execution* last = nullptr;
    for (const auto& entry : entries) {
      const auto& execution = *entry.execution;
      if (execution.outcome == Outcome::skipped || execution.replayed == fresh) continue;
      const bool failed = execution.outcome == Outcome::failed;
      failure.attempts += is_isolated(execution) ? (failed ? 'f' : 'p') : (failed ? 'F' : 'P');
      if (!failed) continue;
      const auto& signature = signatures_.at(&execution);
      results_.signatures.try_emplace(signature.id, signature);
      failure.signature = signature.id;
      failure.signatures.insert(signature.id);
      last = &execution;
    }
    if (last == nullptr) return;
    failure.message = shorten(headline_of(last->message, last->trace), message_size);
    results_.failures.push_back(std::move(failure));
    results_.last_failures.push_back(last);
  }

  const Run& run_;
  const std::map<const Execution*, Signature>& signatures_;
  Trust trust_;
  Results results_;
  std::map<std::tuple<std::string_view, bool, bool>, std::size_t> part_indexes_;
};

}  // namespace

std::map<const Execution*, Signature> sign_failures(const Report& report) {
  std::map<const Execution*, Signature> signatures;
  for (const auto& execution : report.executions) {
    if (execution.outcome != Outcome::failed) continue;
    signatures.emplace_hint(signatures.end(), &execution, signature_of(execution.message, execution.trace));
  }
  return signatures;
}

Results arrange(const Run& run, std::span<const Execution> executions, std::span<const TestId> ids,
                const std::map<const Execution*, Signature>& signatures, Trust trust) {
  std::vector<Entry> entries;
  entries.reserve(executions.size());
  for (std::size_t index = 0; index < executions.size(); ++index) entries.push_back({ids[index], &executions[index]});
  const auto before = [](const Entry& a, const Entry& b) {
    return a.test != b.test ? a.test < b.test : a.execution->variant < b.execution->variant;
  };
  if (!std::is_sorted(entries.begin(), entries.end(), before)) std::stable_sort(entries.begin(), entries.end(), before);

  Arranger arranger{run, signatures, trust};
  for (auto begin = entries.begin(); begin != entries.end();) {
    const auto end = std::find_if(begin + 1, entries.end(), [&](const Entry& entry) { return before(*begin, entry); });
    arranger.add({begin, end});
    begin = end;
  }
  return arranger.finish();
}

}  // namespace deflake::detectors
