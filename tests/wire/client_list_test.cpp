#include "wire/client_list.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "tests/support/catch.hpp"

namespace deflake::wire {
namespace {

constexpr TimePoint expiry{std::chrono::hours{500'000}};

ClientList a_list() {
  const Test test{4_test, "a", "b", "a.py", "a.py::b"};
  ClientList list{.version = 9, .signature_version = 2, .settings = {.failure_budget = 3}, .usual_tests = 100};
  list.entries.push_back({.listing = {.id = 1_entry,
                                      .test = test,
                                      .automatic = {"linux"},
                                      .issue = 77,
                                      .progress = {{{.platform = "linux", .passes = 5, .passes_needed = 40}}}},
                          .flake = {.signatures = {SignatureId{-2}}, .failed_retries = 1, .recoveries = 6},
                          .tests = {test}});
  list.entries.push_back(
      {.listing = {.id = 2_entry, .match = Match::pattern, .manual = ManualListing{.until = expiry}}});
  list.entries.push_back(
      {.listing = {.id = 3_entry, .manual = ManualListing{.until = expiry}, .automatic = {"linux"}}});
  return list;
}

}  // namespace

TEST_CASE("a client reads the list that the server writes") {
  const auto text = client_list_json(a_list(), "linux");
  const auto read = parse_client_list(text, "linux").value();
  CHECK(client_list_json(read, "linux") == text);
  CHECK((read.version == 9 && read.usual_tests == 100 && read.settings.failure_budget == 3));
  CHECK((read.entries.at(0).listing.number() == 77 &&
         read.entries[0].flake.signatures == a_list().entries[0].flake.signatures));
  CHECK_FALSE(parse_client_list("<html>", "linux"));
  CHECK_FALSE(parse_client_list("{}", "linux"));
}

TEST_CASE("a newer server's settings and fields are passed over") {
  const auto text =
      replace_all(client_list_json(a_list(), "linux"), R"("settings":{)", R"("newer":1,"settings":{"newer":1,)");
  CHECK(parse_client_list(text, "linux").value().settings.failure_budget == 3);
}

TEST_CASE("a cached entry that expires keeps what was listed automatically") {
  auto list = parse_client_list(client_list_json(a_list(), "linux"), "linux").value();
  detectors::drop_expired(list, expiry);
  REQUIRE(list.entries.size() == 2);
  CHECK((list.entries[1].listing.id == 3_entry && !list.entries[1].listing.manual));
}

}  // namespace deflake::wire
