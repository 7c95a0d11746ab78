#include "detectors/runs/signature.hpp"

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "detectors/runs/headline.hpp"
#include "tests/support/facts.hpp"

namespace deflake::tables::signature_test {
namespace {

using namespace detectors;

// Each text is tried as a message, and as a trace without one.
std::string signature(const std::string& text) {
  auto as_trace = signature_of(headline_of("", text)).text;
  CHECK(signature_of(headline_of(text, "")).text == as_trace);
  return as_trace;
}

// Two failures with each error.
const std::vector<std::pair<std::string, std::string>> errors{
    {"TimeoutError: worker gw3 did not answer within 2.5s (pid 1234)",
     "TimeoutError: worker gw11 did not answer within 980ms (pid 7)"},
    {"OSError: Address already in use: ('127.0.0.1', 4431)", "OSError: Address already in use: ('10.2.33.4', 51)"},
    {"No such file: '/tmp/tmpabcdefgh/state.bin'", R"(No such file: 'C:\Users\ci\AppData\Local\Temp\x_1\state.bin')"},
    {"cannot read /home/ci/work/7/data/a.csv", "cannot read /Users/me/src/data/a.csv"},
    {"<Pool object at 0x7f3a9c001230> was closed", "<Pool object at 0xdeadbeef> was closed"},
    {"job 3f2b8c1e-aaaa-bbbb-cccc-0123456789ab vanished at Mon Jul 12 10:00:01",
     "job abcdefab-1111-2222-3333-abcdefabcdef vanished at Tue Aug 3 23:59:59"},
    {"pod web-7d9f8b6c5-xqzvw is not ready after 1 second", "pod web-5c6b7d8f9-k2m4p is not ready after 30 seconds"},
    {"lists differ: [1, 2, 3] != [-1.5e-3]", "lists differ: [4] != [5, 6]"},
    {"Traceback (most recent call last):\n  File \"a.py\", line 3, in f\n    x[k]\nKeyError: 'stride'",
     "Traceback (most recent call last):\n  File \"b.py\", line 9, in g\n    f()\n  File \"a.py\", line 4, in f\n    "
     "x[k]\nKeyError: 'stride'"},
    {"def test():\n>   x[k]\nE   KeyError: 'shape'\n\na.py:3: KeyError", "KeyError: 'shape'"},
    {"assert 0.12 < 0.1", "assert 0.2 < 0.1"},
    {"assert nan < 0.1", "assert nan < 0.2"},
    {"No module named 'boto3'", "No module named 'boto3'"},
    {"No module named 'urllib3'", "No module named 'urllib3'"},
    {"No such file: '/tmp/a1/lock.pid'", "No such file: '/tmp/b/lock.pid'"},
    {"no route to fe80::a from 02:42:ac:11:00:fe", "no route to fe80::1f from 02:42:ac:11:00:02"},
    {"java.lang.NullPointerException\n\tat a.B.c(B.java:1)", "java.lang.NullPointerException\n\tat a.B.c(B.java:2)"},
    {"java.lang.NullPointerException\n\tat a.B.d(B.java:1)", "java.lang.NullPointerException\n\tat a.B.d(B.java:1)"},
    {"a_test.go:3: got nil\nserver.go:88: shutting down", "a_test.go:4: got nil"},
    {"a_test.go:3: timed out\nserver.go:88: shutting down", "a_test.go:4: timed out"},
    {"expected float32", "expected float32"},
    {"expected float16", "expected float16"},
    {"java.lang.AssertionError: shop.Item@1b6d3586 is gone\n\tat shop.Cart.pay(Cart.java:20)",
     "java.lang.AssertionError: shop.Item@abcdef is gone\n\tat shop.Till.open(Till.java:7)\n\tat "
     "shop.Cart.pay(Cart.java:21)"},
    {"java.lang.RuntimeException: wrapped\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException: reset\n\t... 3 more",
     "java.lang.RuntimeException: wrapped\n\tat a.B.d(B.java:2)\nCaused by: java.io.IOException: reset\n\t... 9 more"},
    {"java.lang.RuntimeException: wrapped\n\tat a.B.c(B.java:1)\nCaused by: java.lang.NullPointerException",
     "java.lang.RuntimeException: wrapped\n\tat a.B.c(B.java:5)\nCaused by: java.lang.NullPointerException"},
    {"    a_test.go:7: listening on :4001\n    a_test.go:20: got 3 items, want 4",
     "    a_test.go:7: retrying\n    a_test.go:25: got 1 item, want 4"},
    {"    a_test.go:7: listening on :4001\n    a_test.go:30: connection reset", "a_test.go:31: connection reset"},
    {"    a_test.go:9: \n        \tError Trace:\t/ci/1/a_test.go:9\n        \tError:      \tShould be true\n        "
     "\tTest:       \tTestA",
     "    a_test.go:9: \n        \tError Trace:\t/ci/2/a_test.go:9\n        \tError:      \tShould be true\n        "
     "\tTest:       \tTestB"},
    {"panic: send on closed channel\n\ngoroutine 19 [running]:\nmain.f(0xc000012345)",
     "log\npanic: send on closed channel\n\ngoroutine 7 [running]:\nmain.g()"},
    {"Error: expect(received).toBe(expected)\n\nExpected: 3\nReceived: 4\n    at Object.<anonymous> "
     "(/ci/a.test.js:3:9)",
     "Error: expect(received).toBe(expected)\n\nExpected: 3\nReceived: 50\n    at f (/b/a.test.js:4:1)\n    at new "
     "Promise (<anonymous>)"},
    {"Error: expect(received).toBe(expected)\n\nExpected: 3\nReceived: undefined\n    at f (a.js:1:1)",
     "Error: expect(received).toBe(expected)\n\nExpected: 3\nReceived: undefined\n    at f (a.js:2:1)"},
    {"thread 't::a' (22875) panicked at src/lib.rs:8:20:\nassertion failed: ready\nnote: run with `RUST_BACKTRACE=1`",
     "thread 't::b' panicked at src/lib.rs:9:1:\nassertion failed: ready\nstack backtrace:\n   0: "
     "std::panicking::begin"},
    {"thread 't::a' panicked at src/lib.rs:8:20:\nindex out of bounds",
     "thread 't::a' panicked at src/lib.rs:8:21:\nindex out of bounds"},
    {"/ci/1/g.cc:5\nExpected equality of these values:\n  size()\n    Which is: 3\n  4",
     "/ci/2/g.cc:6\nExpected equality of these values:\n  size()\n    Which is: 17\n  4"},
    {"g.cc:5\nExpected equality of these values:\n  name()\n    Which is: 3\n  4",
     "g.cc:5\nExpected equality of these values:\n  name()\n    Which is: 5\n  4"},
    {"AssertionError: \nNot equal to tolerance rtol=1e-05, atol=0\n\nMismatched elements: 1 / 2 (50%)\nMax absolute "
     "difference: 0.003\n x: array([1., 2.])",
     "AssertionError: \nNot equal to tolerance rtol=1e-05, atol=0\n\nMismatched elements: 7 / 9 (77.8%)\nMax absolute "
     "difference: 2.e-05\n x: array([[1, 2],\n [3, 4]])"},
    {"fail [a.go:42]: Unexpected error:\n    <*Error | 0xc001>: {\n  Code: 500,\n  }\n    leader changed\noccurred",
     "fail [a.go:42]: Unexpected error:\n    <*Other | 0xc002>: {}\n    leader changed\noccurred"},
    {"fail [a.go:42]: Unexpected error:\n    <*Error | 0xc001>: {\n  Code: 500,\n  }\n    not found\noccurred",
     "fail [a.go:42]: Unexpected error:\n    not found\noccurred"},
};

TEST_CASE("a signature is the same for two failures with one error, and differs between errors") {
  std::set<std::string> seen;
  for (const auto& [first, second] : errors) {
    INFO(first);
    CHECK(signature(first) == signature(second));
    CHECK(seen.insert(signature(first)).second);
  }
}

std::string masked(std::string_view headline) { return signature_of(headline).text; }

// Stored signatures must keep matching. A change to this or the next table needs a new signature_version.
TEST_CASE("the signature of version 1 stays as it is") {
  CHECK(signature_of("").version == 1);
  check_rows({
      {"numbers and times", signature("TimeoutError: worker 3 did not answer within 2.5s"),
       "TimeoutError: worker # did not answer within #"},
      {"so that two statuses are one error", masked("expected 200, got 404"), "expected # got #"},
      {"a list of numbers", masked("got [1, -2.5, 3e-05]"), "got [#]"},
      {"a plural after a number", masked("2 events"), "# event"},
      {"a date", masked("at Mon Jul 12 10:00:01"), "at #"},
      {"an address in memory", masked("<Pool at 0x7f3a9c001230>"), "<Pool at #>"},
      {"one on the network", masked("no route to 192.0.2.1:80"), "no route to #"},
      {"an id", masked("job 3f2b8c1e-aaaa-bbbb-cccc-0123456789ab"), "job #"},
      {"eight hexadecimal letters, but not seven", masked("deadbeef defaced"), "# defaced"},
      {"a random name, but not a word", masked("pod xqzvw timeout"), "pod # timeout"},
      {"a random name has five to twelve letters", masked("xqzv or xqzvw or xqzvwxqzvwxq or xqzvwxqzvwxqz"),
       "xqzv or # or # or xqzvwxqzvwxqz"},
      {"the digits of a type or an error stay", masked("Http2Error: float32 in gw3"), "Http2Error: float32 in #"},
      {"as do those of a name in the source", masked("No module named 'boto3'"), "No module named 'boto3'"},
      {"a long name loses only its numbered piece", masked("order_number_17 and order_17"), "order_number_#_ and #"},
      {"a temporary folder", masked("cannot list /tmp/a1/b"), "cannot list <tmp>"},
      {"a file in one keeps its name", masked("no /tmp/a1/lock.pid"), "no <tmp>/lock.pid"},
      {"the folders above any other file", masked("no /home/ci/data/a.csv"), "no a.csv"},
      {"a thread's name", masked("thread 't::a' (7) panicked here"), "panicked here"},
      {"spacing", masked("a \t b"), "a b"},
  });
}

TEST_CASE("a signature of version 1 leaves out data, repeats and what is too far down") {
  check_rows({
      {"a dumped array", masked("Not equal\nx: array([1, 2])\n[3, 4]\nsee above"), "Not equal\nsee above"},
      {"unless it is the first line", masked("[3, 4]"), "[#]"},
      {"a line that repeats", masked("Not equal\nrow 1 differs\nrow 2 differs"), "Not equal\nrow # differ"},
      {"Playwright's log", masked("Timeout\nCall log:\nwaiting"), "Timeout"},
      {"the thirteenth line", masked("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm"), "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl"},
      {"what is beyond 1,000 bytes", masked(std::string(1001, 'o')), std::string(997, 'o') + "…"},
      {"its id is a hash of the text that is left", fmt::format("{}", signature_of("got 1").id),
       fmt::format("{}", signature_of("got 22").id)},
      {"which is stored", fmt::format("{}", signature_of("got 1").id), "4866413932819744046"},
  });
}

}  // namespace
}  // namespace deflake::tables::signature_test
