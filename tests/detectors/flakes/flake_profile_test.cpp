#include "detectors/flakes/flake_profile.hpp"

#include <chrono>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "tests/support/facts.hpp"

namespace deflake::tables::flake_profile_test {
namespace {

using namespace detectors;

using std::chrono::days;

// A test that was never listed fails on a branch, on linux.
struct Given {
  std::vector<PastFlake> flakes;
  Change change = topic;
  Quarantine quarantine;
  bool advisory = false;
};

FlakeProfile profile(const Given& given) {
  return profile_of(past_failures(given.flakes), given.quarantine, "linux", given.change,
                    {.settings = {.advisory = given.advisory}, .time = now});
}

std::string excusing(const Given& given) { return show_all(profile(given).signatures); }
std::string elsewhere(const Given& given) { return show_all(profile(given).seen_elsewhere); }

const PastFlake on_trunk;
const Quarantine once_listed{.signatures = {2_signature}};

TEST_CASE("the signatures that excuse are those it was listed for, and those of recent flakes on other changes") {
  const Quarantine held{.held = {{"linux", {}}}};
  check_rows({
      {"it never flaked", excusing({}), "none"},
      {"it flaked on trunk", excusing({.flakes = {on_trunk}}), "1"},
      {"on another branch", excusing({.flakes = {{.change = other_topic}}}), "1"},
      {"on this branch", excusing({.flakes = {{.change = topic}}}), "none"},
      {"on trunk, which this is", excusing({.flakes = {on_trunk}, .change = trunk}), "none"},
      {"14 days ago", excusing({.flakes = {{.ago = days{14}}}}), "1"},
      {"longer ago", excusing({.flakes = {{.ago = days{14} + 1ms}}}), "none"},
      {"it was once listed", excusing({.quarantine = once_listed}), "2"},
      {"and flaked since", excusing({.flakes = {on_trunk}, .quarantine = once_listed}), "1,2"},

      {"its listing is held", excusing({.flakes = {on_trunk}, .quarantine = held}), "none"},
      {"the flake is still seen", elsewhere({.flakes = {on_trunk}, .quarantine = held}), "1"},
      {"it is held on another platform", excusing({.flakes = {on_trunk}, .quarantine = {.held = {{"rocm", {}}}}}), "1"},
      {"it was rejected", excusing({.flakes = {on_trunk}, .quarantine = {.rejections = {{"linux", {}}}}}), "none"},
      {"advisory mode leaves what it was listed for",
       excusing({.flakes = {on_trunk}, .quarantine = once_listed, .advisory = true}), "2"},
      {"until a person has approved",
       excusing({.flakes = {on_trunk}, .quarantine = {.listing = {.automatic = {"linux"}}}, .advisory = true}), "1"},
      {"a listing alone is no flake elsewhere", elsewhere({.quarantine = once_listed}), "none"},
  });
}

std::string retries(const Given& given) {
  const auto found = profile(given);
  return fmt::format("{} failed, {} passed{}", found.failed_retries, found.recoveries,
                     found.worst ? fmt::format(", off by {:g}", found.worst->absolute.value()) : "");
}

TEST_CASE("the flakes with those signatures say how retries go, and how far off a number gets") {
  const PastFlake old{.ago = days{30}, .signature = 2_signature};
  const PastFlake own{.change = topic, .attempts = "FFP", .mismatch = Mismatch{9}};
  check_rows({
      {"the first retry passed", retries({.flakes = {on_trunk}}), "0 failed, 1 passed"},
      {"the third did", retries({.flakes = {{.attempts = "FFfp"}}}), "2 failed, 1 passed"},
      {"two flakes in one run", retries({.flakes = {{.attempts = "FPFP", .flakes = 2}}}), "0 failed, 2 passed"},
      {"the worst of two", retries({.flakes = {{.mismatch = Mismatch{3}}, {.mismatch = Mismatch{2}}}}),
       "0 failed, 2 passed, off by 3"},
      {"this branch's own flakes say nothing", retries({.flakes = {on_trunk, own}}), "0 failed, 1 passed"},
      {"but trunk's do on trunk",
       retries({.flakes = {{.signature = 2_signature}}, .change = trunk, .quarantine = once_listed}),
       "0 failed, 1 passed"},
      {"an old flake says nothing", retries({.flakes = {old}}), "0 failed, 0 passed"},
      {"unless its signature excuses", retries({.flakes = {old}, .quarantine = once_listed}), "0 failed, 1 passed"},
  });
}

}  // namespace
}  // namespace deflake::tables::flake_profile_test
