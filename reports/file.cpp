#include "reports/file.hpp"

#include <algorithm>
#include <array>

#include "model/ids.hpp"
#include "reports/console.hpp"
#include "reports/encoding.hpp"
#include "reports/junit.hpp"
#include "reports/lookalikes.hpp"
#include "reports/memory.hpp"
#include "reports/native.hpp"
#include "reports/readers.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::reports {
namespace {

std::optional<Format> format_of_root(std::string_view root) {
  if (is_among(root, {"testsuites", "testsuite", "testcase"})) return Format::junit;
  if (root == "TestRun") return Format::trx;
  if (is_among(root, {"test-run", "test-results", "test-suite"})) return Format::nunit;
  if (is_among(root, {"assemblies", "assembly"})) return Format::xunit;
  if (root == "testng-results") return Format::testng;
  return std::nullopt;
}

void read_xml(std::string text, std::optional<Format> format, const Digest& digest, Builder& out) {
  const auto first = first_element_name(text);
  if (!format) format = format_of_root(first);
  if (!format && !first.empty()) return out.refuse(refuse_xml(first));
  const auto document = XmlDocument::parse(std::move(text), out.options().limits);
  if (!document) return out.refuse(document.error());
  for (const auto root : (*document)->roots()) {
    if (format_of_root(name_of(root)) != format || !format) {
      return out.refuse(Errc::malformed, fmt::format("line {}: the element {} does not belong there",
                                                     (*document)->line_of(root), quote(name_of(root))));
    }
    if (format == Format::trx && !child_named(root, "Results") && !child_named(root, "ResultSummary")) {
      return out.refuse(Errc::unsupported, "it looks like CppUnit's XML, which is not read. Convert it to JUnit XML");
    }
    if (format == Format::trx) read_trx(root, out);
    if (format == Format::nunit) read_nunit(root, out);
    if (format == Format::xunit) read_xunit(root, out);
    if (format == Format::testng) read_testng(root, out);
  }
  if (format == Format::junit) read_junit(**document, digest, out);
}

// Logs begin with brackets too: "[INFO]", "[12:00:01]".
bool begins_as_json(std::string_view text) {
  static const RE2 start{R"(^\s*(?:\{|\[\s*(?:[{\]]|$)))"};
  return finds(start, text);
}

void read_json(std::string_view text, Builder& out) {
  JsonParser parser{out.options().limits};
  auto rest = trim(text);
  const auto first_line = trim(take_line(rest));
  if (!rest.empty() && first_line.ends_with('}') && parser.parse(first_line)) return read_native_lines(text, out);
  const auto document = parser.parse(text);
  if (!document) {
    // Settings with comments, say, are no damaged report. What is cut off may be one.
    auto error = parser.explain(text);
    const bool possible = contains(error.detail, "cut off") || contains(text, "results") || contains(text, "status");
    if (!possible) error.code = Errc::unsupported;
    return out.refuse(std::move(error));
  }
  if (is_ctrf(*document)) return read_ctrf(*document, out);
  is_native(*document) ? read_native(*document, out) : out.refuse(refuse_json(text));
}

struct LogReader {
  Format format;
  bool (*recognises)(std::string_view);
  void (*read)(std::string_view, Builder&);
  RE2 sign_of_failure;
};

// The first that recognises a log reads it. A runner's output may imitate that of those below it.
const std::array<LogReader, 5>& log_readers() {
  static const std::array<LogReader, 5> readers{{
      {Format::go, is_go_json, read_go_json, R"re((?m)^\{.*"Action": ?"fail")re"},
      {Format::pytest, is_pytest_console, read_pytest_console,
       R"((?m)^(?:=+ )?(?:\d+ \w+, )*\d+ (?:failed|errors?)\b.* in \d[\d.]*s)"},
      {Format::unittest, is_unittest_console, read_unittest_console, R"((?m)^Ran \d+ tests? in \S+\s+FAILED \()"},
      {Format::tap, is_tap, read_tap, R"((?m)^not ok \d+[^#\n]*$)"},
      {Format::totals, is_totals, read_totals,
       R"((?m)^\S+ \(\d+ (?:failed|total tests, .*(?:failures|errors)=[1-9]).*\)$)"},
  }};
  return readers;
}

void read_log(std::string_view text, std::optional<Format> format, Builder& out) {
  const auto log = plain_log(text);
  const auto& readers = log_readers();
  const auto* const chosen = std::ranges::find_if(
      readers, [&](const LogReader& reader) { return format ? reader.format == format : reader.recognises(log); });
  if (chosen == readers.end()) return out.refuse(refuse_text(text));
  chosen->read(log, out);
  for (const auto& other : readers) {
    if (&other == chosen || !finds(other.sign_of_failure, log)) continue;
    out.problem(
        fmt::format("The log also holds failures in the format of {}. Upload each runner's output as a file of its own",
                    dialect_of(other.format).producer));
  }
}

// What is copied from an issue or a chat often comes in its code fence. The line stays, so that lines keep their
// numbers.
std::string without_fence(std::string text) {
  const auto content = trim(text);
  const auto first_end = content.find('\n');
  if (!content.starts_with("```") || !content.ends_with("\n```") || first_end + 4 >= content.size()) return text;
  return std::string{content.substr(first_end, content.size() - first_end - 3)};
}

void read_text(std::string text, std::optional<Format> format, const Digest& digest, Builder& out) {
  const auto content = trim(text);
  if (content.empty()) {
    out.refuse(Errc::malformed, "it is empty. Did the runner crash? With curl, send a report as --data-binary @FILE");
  } else if (format ? format <= Format::testng : content.starts_with('<')) {
    read_xml(std::move(text), format, digest, out);
  } else if (format ? format <= Format::ctrf : begins_as_json(content) && !is_go_json(content.substr(0, 1000))) {
    read_json(text, out);
  } else {
    read_log(text, format, out);
  }
}

}  // namespace

Result<FileReport> read_file(std::string bytes, const ReadOptions& options, std::optional<Format> format) {
  if (auto error = refuse_binary(bytes)) return fail(std::move(*error));
  const auto digest = digest_of(bytes);
  auto text = without_fence(to_utf8(std::move(bytes)));
  if (const auto room = reserve_to_read(text, options); !room) return fail(room.error());
  Builder builder{options};
  read_text(std::move(text), format, digest, builder);
  auto report = builder.finish();
  if (!report) return fail(report.error());
  report->digest = digest;
  return FileReport{std::move(*report), builder.dialect()};
}

}  // namespace deflake::reports
