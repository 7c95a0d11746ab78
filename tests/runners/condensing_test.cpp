#include "runners/go/condensing.hpp"

#include <sstream>

#include "tests/support/catch.hpp"

namespace deflake::runners::go::condensing_test {

// Each is "action package test output", with - for none. Returns the outputs that are left, and how many other lines.
std::string left_of(const std::vector<std::string_view>& events) {
  std::stringstream stream;
  stream << "go: downloading something\n";
  for (const auto event : events) {
    const auto words = split(event, " ");
    stream << fmt::format(R"({{"Time":"1","Action":"{}","Package":"{}"{}{}}})", words[0], words[1],
                          words[2] == "-" ? "" : fmt::format(R"(,"Test":"{}")", words[2]),
                          words.size() > 3 ? fmt::format(R"(,"Output":"{}")", words[3]) : "")
           << "\n";
  }
  const auto text = condensed_events(stream).value();
  std::string outputs;
  int others = 0;
  for (const auto line : split(text, "\n")) {
    const auto start = line.find(R"("Output":")");
    start == std::string_view::npos
        ? void(++others)
        : void(outputs += fmt::format("{} ", line.substr(start + 10, line.size() - start - 12)));
  }
  return fmt::format("{}+{}", outputs, others);
}

TEST_CASE("only what passing tests and packages printed is left out of Go's events") {
  CHECK(left_of({"run p A", "run p B", "output p A a", "output p B b", "pass p A", "output p A late", "fail p B",
                 "fail p -"}) == "b late +6");
  CHECK(left_of({"output p - setup", "run p A", "skip p A", "output p - ok(cached)", "pass p -"}) == "ok(cached) +4");
  CHECK(left_of({"run p A", "output p A first", "fail p A", "run p A", "output p A second", "pass p A"}) == "first +5");
  CHECK(left_of({"run p A", "run q A", "output p A panic", "pass q A", "pass q -"}) == "panic +5");
  CHECK(left_of({"run p A", R"(output p A \"Action\":\"pass\")", "fail p A"}) == R"(\"Action\":\"pass\" +3)");
}

TEST_CASE("a report that only quotes Go's events is not condensed") {
  std::stringstream stream{"<testsuite>\n{\"Time\":\"1\",\"Action\":\"run\"}\n</testsuite>"};
  CHECK_FALSE(condensed_events(stream));
}

}  // namespace deflake::runners::go::condensing_test
