#include "detectors/runs/headline.hpp"

#include <string>
#include <string_view>

#include "tests/support/facts.hpp"

namespace deflake::tables::headline_test {
namespace {

using namespace detectors;

std::string of_trace(std::string_view trace) { return headline_of("", trace); }

TEST_CASE("a message that says nothing gives way to the trace") {
  check_rows({
      {"it says something", headline_of(" No cart \n", "a_test.go:3: no"), "No cart"},
      {"only that the test failed", headline_of("Failed", "a_test.go:3: no"), "a_test.go:3: no"},
      {"in other words", headline_of("Test failure.", "no"), "no"},
      {"only where it panicked",
       headline_of("thread 'a' (1) panicked at a.rs:1:1", "thread 'a' (1) panicked at a.rs:1:1:\nno"),
       "thread 'a' (1) panicked at a.rs:1:1:\nno"},
      {"there is no trace", headline_of("Failed", " \n"), "Failed"},
      {"there is neither", headline_of("", ""), ""},
  });
}

TEST_CASE("the trace adds a root cause, or where a bare error was raised") {
  check_rows({
      {"a root cause",
       headline_of("Request failed", "X: Request failed\n\tat a.B.c(B.java:1)\nCaused by: Y\n\t... 3 more"),
       "Request failed\nCaused by: Y"},
      {"the last of several", headline_of("Request failed", "X\nCaused by: Y\nCaused by: Z"),
       "Request failed\nCaused by: Z"},
      {"a bare exception's first frame",
       headline_of("a.NullError", "a.NullError\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)"), "a.NullError\nat a.B.c"},
      {"a bare assertion's statement", headline_of("assert False", "def test():\n>   assert ready()\nE   assert False"),
       "assert False\nassert ready()"},
      {"an error that says more needs neither",
       headline_of("a.NullError: cart", "a.NullError: cart\n\tat a.B.c(B.java:1)"), "a.NullError: cart"},
  });
}

TEST_CASE("a headline is the telling lines of each runner's text") {
  check_rows({
      {"pytest's last marked lines",
       of_trace("E   KeyError: 'a'\n>   f()\nE   assert 1 == 2\nE    +  where 1 = f()\na.py:3"),
       "assert 1 == 2\n+  where 1 = f()"},
      {"the end of Python's last traceback",
       of_trace("Traceback (most recent call last):\n  f()\nKeyError: 'a'\nTraceback (most recent call last):\n  g()\n"
                "ValueError: b\n-----\nlog"),
       "ValueError: b"},
      {"one without frames", of_trace("log\nTraceback (most recent call last):\nKeyError: 'a'"), "KeyError: 'a'"},
      {"Ginkgo without its dump", of_trace("Unexpected error:\n  <*E | 0xc0>: {}\n  not found\noccurred"),
       "Unexpected error:\nnot found"},
      {"the first panic", of_trace("log\npanic: first\ngoroutine 7 [running]:\npanic: second"), "panic: first"},
      {"testify's error",
       of_trace("a_test.go:9:\n  Error Trace:\ta_test.go:9\n  Error:  \tShould be true\n  Test:  \tTestA"),
       "Error:  \tShould be true"},
      {"Go's lines that sound like errors", of_trace("a_test.go:7: up\na_test.go:8: got 3, want 4\na_test.go:9: down"),
       "a_test.go:8: got 3, want 4"},
      {"or else its last", of_trace("a_test.go:7: up\na_test.go:9: down"), "a_test.go:9: down"},
      {"what comes before the first frame", of_trace("Error: no\nExpected: 3\n    at f (a.js:1:1)\nlog"),
       "Error: no\nExpected: 3"},
      {"or after the frames that begin it", of_trace("    at f (a.js:1:1)\nError: no"), "Error: no"},
      {"three lines of Java's wrapper, and its root cause",
       of_trace("X: a\nb\nc\nd\n\tat a.B.c(B.java:1)\nCaused by: Y\n\t... 3 more"), "X: a\nb\nc\nCaused by: Y"},
  });
}

std::string lines(int count) {
  std::string text = "line";
  for (int more = 1; more < count; ++more) text += "\nline";
  return text;
}

TEST_CASE("a long output is read from its first error, and any headline is bounded") {
  check_rows({
      {"six lines are kept whole", of_trace("1\n2\n3\n4\n5\nAborted"), "1\n2\n3\n4\n5\nAborted"},
      {"seven are not", of_trace("1\n2\n3\n4\n5\n6\nAborted"), "Aborted"},
      {"what follows the error stays", of_trace("1\n2\n3\n4\n5\n6\nAssertion `x' failed\nAborted"),
       "Assertion `x' failed\nAborted"},
      {"without an error, the last three do", of_trace("1\n2\n3\n4\n5\n6\n7"), "5\n6\n7"},
      {"a message is read from its start, for 24 lines", headline_of(lines(25), ""), lines(24)},
      {"and 2,000 bytes", headline_of(std::string(2001, 'a'), ""), std::string(1997, 'a') + "…"},
  });
}

}  // namespace
}  // namespace deflake::tables::headline_test
