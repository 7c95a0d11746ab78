#include <string>
#include <utility>

#include "model/ids.hpp"
#include "tests/support/reports.hpp"
#include "util/text.hpp"

namespace deflake::testing {
namespace {

using namespace std::string_literals;

std::string failing(const std::string& name, const std::string& text, const std::string& declared = "UTF-8") {
  return fmt::format(R"(<?xml version="1.0" encoding="{}"?><testcase name="{}"><failure>{}</failure></testcase>)",
                     declared, name, text);
}

std::string trace_in(const std::string& text) { return std::string{read(failing("t", text)).executions.at(0).trace}; }

TEST_CASE("bytes are believed over a declaration") {
  const auto latin = failing("caf\xE9", "", "UTF-16");
  std::string little = "\xFF\xFE";
  std::string big;
  for (const char c : latin) little += {c, '\0'}, big += {'\0', c};
  for (const auto& text : {failing("café", "", "UTF-16"), little, big, failing("caf\xE9", "", "ISO-8859-1"),
                           failing("café", "", "ISO-8859-1"), "\xEF\xBB\xBF\r\n" + failing("café", "")}) {
    CHECK(outline(read(text)) == Lines{"F /café"});
  }
}

// Latin-1 `text` in units of `size` bytes, with its byte at `position`.
std::string widened(std::string_view text, std::size_t size, std::size_t position) {
  std::string wide;
  for (const char c : text) wide += std::string(size, '\0').replace(position, 1, 1, c);
  return wide;
}

TEST_CASE("a byte order mark tells the encoding of any format, and without one nothing is guessed") {
  for (const std::string text :
       {"<testcase name='caf\xE9'/>", "1..1\r\nok 1 caf\xE9\r\n", "{\"name\": \"caf\xE9\", \"status\": \"ok\"}"}) {
    for (const auto& [mark, position] :
         {std::pair{"\xFF\xFE"s, 0}, {"\xFE\xFF"s, 1}, {"\xFF\xFE\0\0"s, 0}, {"\0\0\xFE\xFF"s, 3}}) {
      const auto wide = widened(text, mark.size(), position);
      CHECK(outline(read(mark + wide)) == Lines{"P /café"});
      CHECK(refusal(wide) ==
            "The upload is refused: it is UTF-16 or UTF-32 without a byte order mark. Write it with one, or as UTF-8");
    }
    CHECK(refusal(text) ==
          "The upload is refused: the name 'caf\uFFFD' is not UTF-8. Write the file as UTF-8, or in XML declare its "
          "encoding");
  }
}

TEST_CASE("how a log begins does not make it pass for a stray file") {
  CHECK(contains(refusal(widened("\x1B[1m1..1\nnot ok 1 a\n", 2, 0)), "without a byte order mark"));
  CHECK(outline(read("+/v8/build.sh\n1..1\nnot ok 1 a+b\n")) == Lines{"F /a+b"});
}

TEST_CASE("XML is read in the encoding that it declares") {
  CHECK(outline(read(failing("\xF2\xE5\xF1\xF2", "", "windows-1251"))) == Lines{"F /тест"});
  CHECK(outline(read(failing("\x8E\x8E\x8C\xB1", "", "Shift_JIS"))) == Lines{"F /試験"});
  CHECK(outline(read(failing("5 \x80", "", "ISO-8859-1"))) == Lines{"F /5 €"});
  CHECK(outline(read(widened(failing("caf\xE9", "", "UTF-16LE"), 2, 0))) == Lines{"F /café"});
  for (const auto* untrue : {"UTF-8", "UTF-16", "ISO-10646-UCS-2", "IBM037", "no-such-encoding"}) {
    CHECK(outline(read(failing("café", "\xFF", untrue))) == Lines{"F /café"});
    CHECK(contains(refusal(failing("caf\xE9", "", untrue)), "is not UTF-8"));
  }
}

TEST_CASE("what XML forbids and runners write is repaired") {
  CHECK(trace_in("\x1B[31mred\x1B[0m &#27;[1mbold") == "red bold");
  CHECK(trace_in("a\0b&#0;c"s) == "a\uFFFDb\uFFFDc");
  CHECK(trace_in("é \xFF ]]> &#xD83D;&#xDE00;") == "é \uFFFD ]]> 😀");
}

TEST_CASE("no entity is expanded") {
  const auto report = read(R"(<!DOCTYPE t [<!ENTITY a "aaaa">]><testcase name="&a;&lt;"/>)");
  CHECK(outline(report) == Lines{"P /&a;<"});
}

TEST_CASE("times are read in any locale") {
  for (const auto& [time, milliseconds] :
       {std::pair{"1,234.5", 1'234'500}, {"0,5", 500}, {"1.234,5", 1'234'500}, {"2e-3", 2}, {"", -1}, {"-1", -1}}) {
    CHECK(read(fmt::format("<testcase name='t' time='{}'/>", time)).executions.at(0).duration_ms == milliseconds);
  }
}

TEST_CASE("a huge message keeps its head and tail") {
  const auto trace = trace_in("head" + std::string(1'000'000, 'x') + "tail");
  CHECK(trace.size() <= Limits{}.message_bytes);
  CHECK(trace.starts_with("headx"));
  CHECK(trace.ends_with("xtail"));
}

TEST_CASE("no XML or JSON sample is accepted when cut off at any byte") {
  for (const auto* name : {"junit.xml", "trx.xml", "nunit.xml", "xunit.xml", "testng.xml", "native.json", "ctrf.json",
                           "go.jsonl", "multipart.txt"}) {
    const auto text = std::string{trim(sample(name))};
    REQUIRE(refusal(text) == "(accepted)");
    for (std::size_t size = 0; size < text.size(); ++size) {
      if (refusal(text.substr(0, size)) == "(accepted)") FAIL(name << " was accepted at " << size << " bytes");
    }
  }
  CHECK(contains(refusal(sample("junit.xml").substr(0, 200)), "line 5: the XML is cut off"));
}

TEST_CASE("input past a limit is refused") {
  const reports::ReadOptions small{.limits = {.results = 3, .nesting = 6, .name_bytes = 20}};
  CHECK(contains(refusal(sample("junit.xml"), small), "limit of 3 results"));
  CHECK(
      contains(refusal(R"({"results": {"tests": [{"name": "t", "status": "passed", "retries": 9000000000}]}})", small),
               "limit of 3 results"));
  CHECK(contains(refusal(failing(std::string(21, 'n'), ""), small), "limit of 20 bytes"));
  CHECK(contains(refusal("<testsuite><a><a><a><a><a><a/></a></a></a></a></a></testsuite>", small), "more than 6 deep"));
}

}  // namespace
}  // namespace deflake::testing
