// FUZZ_TARGET=tap reads its input as TAP, and so on for every format. FUZZ_TARGET=upload takes a whole body, and so
// covers containers and the telling of formats. Without the variable, the program lists these names.
#include <cstdint>
#include <cstdlib>

#include "detectors/runs/results.hpp"
#include "model/runs/counts.hpp"
#include "reports/file.hpp"
#include "reports/read.hpp"
#include "util/text.hpp"

namespace {

using namespace deflake;

const reports::Format* format = nullptr;

void require(bool condition, const char* what) {
  if (condition) return;
  fmt::print(stderr, "Broken promise: {}\n", what);
  std::abort();
}

void require_text(std::string_view text) {
  require(is_valid_utf8(text) && text.find('\0') == text.npos, "text is UTF-8 without NUL");
}

void check(const Report& report) {
  Counts kept;
  for (const auto& test : report.executions) {
    kept.add(test.outcome);
    require(!test.name.empty(), "a test has a name");
    require(test.fingerprint <= report.fingerprints.size(), "a fingerprint exists");
    for (const auto text : {test.suite, test.name, test.variant, test.file, test.selector, test.message, test.trace}) {
      require_text(text);
    }
  }
  const auto& counts = report.counts;
  require(kept.passed <= counts.passed && kept.failed <= counts.failed && kept.skipped <= counts.skipped,
          "the counts cover the executions");
  for (const auto& note : report.problems) require_text(note);
  for (const auto& note : report.warnings) require_text(note);
  for (const auto& [execution, diagnosis] : detectors::read_failure_texts(report)) {
    require_text(diagnosis.headline);
    require_text(diagnosis.signature.text);
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* const target = std::getenv("FUZZ_TARGET");
  for (const auto* known : reports::formats()) {
    if (target == nullptr) fmt::print("{}\n", known->name);
    if (target != nullptr && known->name == target) format = known;
  }
  if (target == nullptr) {
    fmt::print("upload\n");
    std::exit(0);
  }
  return 0;
}

// NOLINTNEXTLINE(bugprone-exception-escape): an exception is a finding.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  reports::ReadOptions options{
      .limits = {.upload_bytes = 1 << 20, .results = 5000, .message_bytes = 200, .files = 100}};
  if (size % 4 == 0) options.repeat = 2;
  const std::string bytes{reinterpret_cast<const char*>(data), size};
  const auto report =
      format ? reports::read_file(bytes, options, format).map([](auto file) { return std::move(file.report); })
             : reports::read_upload(bytes, options);
  if (report) {
    check(*report);
  } else {
    require(!report.error().detail.empty(), "a refusal has a reason");
  }
  return 0;
}
