#pragma once

#include <functional>
#include <map>

#include "model/runs/failure.hpp"
#include "model/runs/redaction.hpp"
#include "model/runs/report.hpp"

namespace deflake::detectors {

// What the text of a failed execution says, without its secrets.
struct FailureText {
  std::string headline;
  Signature signature;
  std::optional<Mismatch> mismatch;
  Particulars particulars;
  std::optional<Sample> redacted;              // Its message and trace, where the execution's own hold a secret.
  std::vector<SignatureId> former_signatures;  // Those that it would have with less redacted, the oldest first.
};
using FailureTexts = std::map<const Execution*, FailureText>;

// Redacts the known shapes. This is slow enough to keep out of a write transaction, so it comes first.
FailureTexts read_failure_texts(const Report& report);

void redact_further(FailureTexts& texts, const Redactor& redactor);

// A failure that was known before its secret was redacted keeps the signature that it had.
void keep_known_signatures(FailureTexts& texts, const std::function<bool(SignatureId)>& is_known);

}  // namespace deflake::detectors
