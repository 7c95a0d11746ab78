#include "detectors/runs/failure_texts.hpp"

#include "detectors/runs/headline.hpp"
#include "detectors/runs/mismatch.hpp"
#include "detectors/runs/particulars.hpp"
#include "detectors/runs/signature.hpp"
#include "util/parallel.hpp"

namespace deflake::detectors {
namespace {

constexpr std::size_t message_size = 500;

void read_text(FailureText& text, std::string_view message, std::string_view trace) {
  const auto headline = headline_of(message, trace);
  text.headline = shorten(headline, message_size);
  text.signature = signature_of(headline);
  text.mismatch = mismatch_in(message);
  if (!text.mismatch) text.mismatch = mismatch_in(trace);
  text.particulars = particulars_of(headline, text.signature.id, trace.empty() ? message : trace);
}

// Returns whether there was a secret, and it has read the text anew.
bool redact_text(const Execution& execution, FailureText& text, const std::function<bool(std::string&)>& redact) {
  auto sample = text.redacted.value_or(Sample{std::string{execution.message}, std::string{execution.trace}});
  const bool in_message = redact(sample.message);
  if (!redact(sample.trace) && !in_message) return false;
  const auto former =
      text.signature.id ? text.signature.id : signature_of(headline_of(execution.message, execution.trace)).id;
  read_text(text, sample.message, sample.trace);
  if (former != text.signature.id) text.former_signatures.push_back(former);
  text.redacted = std::move(sample);
  return true;
}

void for_each_text(FailureTexts& texts, const std::function<void(const Execution&, FailureText&)>& work) {
  std::vector<FailureTexts::value_type*> all;
  for (auto& entry : texts) all.push_back(&entry);
  for_each_in_parallel(all.size(), [&](std::size_t index) { work(*all[index]->first, all[index]->second); });
}

}  // namespace

FailureTexts read_failure_texts(const Report& report) {
  FailureTexts texts;
  for (const auto& execution : report.executions) {
    if (execution.outcome == Outcome::failed) texts.try_emplace(texts.end(), &execution);
  }
  for_each_text(texts, [](const Execution& execution, FailureText& text) {
    if (!redact_text(execution, text, redact_known_shapes)) read_text(text, execution.message, execution.trace);
  });
  return texts;
}

void redact_further(FailureTexts& texts, const Redactor& redactor) {
  for_each_text(texts, [&](const Execution& execution, FailureText& text) {
    redact_text(execution, text, [&](std::string& part) { return redactor.redact(part); });
  });
}

void keep_known_signatures(FailureTexts& texts, const std::function<bool(SignatureId)>& is_known) {
  for (auto& [execution, text] : texts) {
    const auto known = std::ranges::find_if(text.former_signatures, is_known);
    if (known == text.former_signatures.end()) continue;
    if (text.particulars.wording == text.signature.id) text.particulars.wording = *known;
    text.signature.id = text.particulars.signature = *known;
  }
}

}  // namespace deflake::detectors
