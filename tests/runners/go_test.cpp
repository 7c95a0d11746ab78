#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("Go's plans") {
  FakeMachine machine;
  machine.outputs = {{"go list -tags db ./...", "shop\nshop/cart\nshop/user"}};
  const Test test{.suite = "shop/cart", .name = "TestPay/by.card"};
  check_plans("go",
              {
                  {"go test ./...", {}, {"$ go test ./...", "GOFLAGS=-json", "output is go-test.jsonl"}, true},
                  {"go test -json ./...", {}, {"$ go test -json ./...", "output is go-test.jsonl"}, true},
                  {"go test -tags db -count 2 ./... -args -v",
                   only_these({test}, 7),
                   {R"($ go test -tags db -run ^TestPay$/^by\.card$ -count=7 shop/cart -args -v)", "GOFLAGS=-json",
                    "output is go-test.jsonl"},
                   true},
                  {"go test -tags db -skip Slow ./...",
                   all_but({test}),
                   {R"($ go test -tags db -skip ^TestPay$/^by\.card$|Slow shop/cart)",
                    "$ go test -tags db -skip Slow shop shop/user"}},
                  {"go test ./gone", only_these({test}), {"! `go list` cannot name the command's packages"}},
                  {"make test", only_these({test}), {"! to select Go tests, the command must be `go test` itself"}},
              },
              machine);
  machine.variables = {{"GOFLAGS", "-failfast"}};
  check_plans("go", {{"go test", {}, {"$ go test", "GOFLAGS=-failfast -failfast=false"}}}, machine);
  CHECK(skip_list_of("go", {}) == "^$");
  CHECK(skip_list_of("go", {test, {.name = "TestA"}}) == R"(^TestA$|^TestPay$/^by\.card$)");
}

TEST_CASE("Go's events are shown as the text that they hold") {
  const auto show = named("go")->plan({{"go", "test"}, 1, {}, "S", true, FakeMachine{}})->show_line;
  CHECK(show(R"({"Action": "output", "Output": "ok\n"})") == "ok\n");
  CHECK(show(R"({"Action": "pass"})").empty());
  CHECK(show("{ build failed") == "{ build failed\n");
}

}  // namespace deflake::runners
