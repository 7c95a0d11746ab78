// Properties, over seeded random results: written in any format they read back the same, and cut off they are refused.
#include <functional>
#include <random>

#include <nlohmann/json.hpp>

#include "model/ids.hpp"
#include "model/runs/counts.hpp"
#include "tests/support/reports.hpp"
#include "util/text.hpp"

namespace deflake::testing {
namespace {

using Json = nlohmann::json;

struct Written {
  std::string name;
  Outcome outcome;
  std::string message;
  int milliseconds;

  const char* pick(const char* passed, const char* failed, const char* skipped) const {
    return outcome == Outcome::passed ? passed : outcome == Outcome::failed ? failed : skipped;
  }
  double seconds() const { return milliseconds / 1000.0; }
};
using Results = std::vector<Written>;

std::string random_text(std::mt19937& random) {
  static const Lines pieces{"a", "Z9", " ", "é", "日本", "😀",  "<", ">",   "&",    "&amp;", "\"", "'",     "\\",
                            "[", "]",  "#", "{", "}",    "::", "-", "]]>", "<!--", "%s",    "$",  "# SKIP"};
  std::string text = "x";
  for (auto left = random() % 12; left > 0; --left) text += pieces[random() % pieces.size()];
  return text + "y";
}

Results random_results(std::mt19937& random) {
  Results results(1 + random() % 8);
  for (std::size_t index = 0; index < results.size(); ++index) {
    const auto outcome = static_cast<Outcome>(random() % 3);
    results[index] = {random_text(random) + std::to_string(index), outcome,
                      outcome == Outcome::failed ? random_text(random) : "", static_cast<int>(random() % 5'000'000)};
  }
  return results;
}

std::string xml(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), "\"", "&quot;");
}

std::function<std::string(const Results&)> writer(const std::string& head, std::string (*each)(const Written&),
                                                  const std::string& separator, const std::string& tail) {
  return [=](const Results& results) {
    Lines entries;
    for (const auto& result : results) entries.push_back(each(result));
    return head + join(entries, separator) + replace_all(tail, "COUNT", std::to_string(results.size()));
  };
}

std::string junit(const Written& r) {
  const auto inside =
      r.message.empty() ? r.pick("", "", "<skipped/>") : "<failure message=\"" + xml(r.message) + "\"/>";
  return fmt::format(R"(<testcase classname="C" name="{}" time="{}">{}</testcase>)", xml(r.name), r.seconds(), inside);
}

std::string trx(const Written& r) {
  return fmt::format(R"(<UnitTestResult testName="{}" outcome="{}" duration="00:{}:{}"><Output><ErrorInfo><Message>{})"
                     "</Message></ErrorInfo></Output></UnitTestResult>",
                     xml(r.name), r.pick("Passed", "Failed", "NotExecuted"), r.milliseconds / 60'000,
                     r.milliseconds % 60'000 / 1000.0, xml(r.message));
}

std::string nunit(const Written& r) {
  return fmt::format(
      R"(<test-case name="{}" result="{}" duration="{}"><failure><message>{}</message></failure></test-case>)",
      xml(r.name), r.pick("Passed", "Failed", "Skipped"), r.seconds(), xml(r.message));
}

std::string xunit(const Written& r) {
  return fmt::format(R"(<test name="{}" result="{}" time="{}"><failure><message>{}</message></failure></test>)",
                     xml(r.name), r.pick("Pass", "Fail", "Skip"), r.seconds(), xml(r.message));
}

std::string testng(const Written& r) {
  return fmt::format(
      R"(<test-method name="{}" status="{}" duration-ms="{}"><exception><message>{}</message></exception></test-method>)",
      xml(r.name), r.pick("PASS", "FAIL", "SKIP"), r.milliseconds, xml(r.message));
}

Json json_result(const Written& r, double duration) {
  return {{"name", r.name},
          {"status", r.pick("passed", "failed", "skipped")},
          {"message", r.message},
          {"duration", duration}};
}

std::string native(const Written& r) { return json_result(r, r.seconds()).dump(); }
std::string ctrf(const Written& r) { return json_result(r, r.milliseconds).dump(1, ' ', true); }

std::string go(const Written& r) {
  const auto event = [&](const char* action) { return Json{{"Action", action}, {"Package", "p"}, {"Test", r.name}}; };
  auto output = event("output");
  output["Output"] = r.message;
  auto verdict = event(r.pick("pass", "fail", "skip"));
  verdict["Elapsed"] = r.seconds();
  return join(Lines{event("run").dump(), output.dump(), verdict.dump()}, "\n");
}

std::string tap(const Written& r) {
  return fmt::format("{} - {}{}\n  ---\n  message: {}\n  duration_ms: {}\n  ...", r.pick("ok", "not ok", "ok"),
                     replace_all(replace_all(r.name, "\\", "\\\\"), "#", "\\#"), r.pick("", "", " # SKIP"),
                     r.message.empty() ? "''" : r.message, r.milliseconds);
}

TEST_CASE("results read back the same from every format, and never from a cut-off file") {
  const std::map<std::string, std::function<std::string(const Results&)>> writers{
      {"junit", writer("<testsuite>", junit, "\n", "</testsuite>")},
      {"trx", writer("<TestRun><Results>", trx, "\n", "</Results></TestRun>")},
      {"nunit", writer("<test-run>", nunit, "\n", "</test-run>")},
      {"xunit", writer("<assemblies>", xunit, "\n", "</assemblies>")},
      {"testng",
       writer("<testng-results><suite><test><class>", testng, "", "</class></test></suite></testng-results>")},
      {"native", writer("{\"results\": [\n", native, ",\n", "]}")},
      {"array", writer("[", native, ",", "]")},
      {"ctrf", writer(R"({"results": {"tests": [)", ctrf, ",", "]}}")},
      {"go", writer("", go, "\n",
                    "\n"
                    R"({"Action":"fail","Package":"p"})")},
      {"tap", writer("TAP version 14\n", tap, "\n", "\n1..COUNT")}};
  for (const auto& [format, write] : writers) {
    for (unsigned seed = 0; seed < 100; ++seed) {
      std::mt19937 random{seed};
      const auto results = random_results(random);
      const auto text = write(results);
      INFO(format << " with seed " << seed << ":\n" << text);
      const auto report = read(text);
      REQUIRE(report.executions.size() == results.size());
      for (std::size_t index = 0; index < results.size(); ++index) {
        const auto& back = report.executions[index];
        CHECK(back.name == results[index].name);
        CHECK(back.outcome == results[index].outcome);
        CHECK((back.message.empty() ? back.trace : back.message) == results[index].message);
        CHECK(back.duration_ms == results[index].milliseconds);
      }
      for (int cut = 0; cut < 10; ++cut) CHECK(refusal(text.substr(0, random() % text.size())) != "(accepted)");
    }
  }
}

}  // namespace
}  // namespace deflake::testing
