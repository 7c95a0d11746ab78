#include "detectors/quarantine/disable.hpp"

#include <chrono>
#include <string>
#include <vector>

#include "detectors/quarantine/life_cycle.hpp"
#include "tests/support/facts.hpp"

namespace deflake::tables::disable_test {
namespace {

using namespace detectors;

using std::chrono::days;

const std::string rocm = "rocm";

std::string action(const std::vector<PastFlake>& flakes, const Quarantine& quarantine = {},
                   const Settings& settings = defaults) {
  const auto decision = consider_disabling({quarantine, rocm, past_failures(flakes), now}, settings);
  return decision ? std::string{name_of(decision->action)} : "none";
}

std::string on_changes(const Change& a, const Change& b, const Change& c, const Settings& settings = defaults) {
  return action({{3, 0h, a}, {2, 1h, b}, {1, 2h, c}}, {}, settings);
}

TEST_CASE("two flakes in the window, one of them on trunk, call for a disable") {
  check_rows({
      {"one flake", action({{2, 0h}}), "none"},
      {"two on trunk", action({{2, 0h}, {1, 3h}}), "disable"},
      {"one on trunk and one on a branch", action({{2, 0h}, {1, 3h, topic}}), "disable"},
      {"two in one run", action({{.attempts = "FPFP", .flakes = 2}}), "disable"},
      {"one that goes on in a second run", action({{.attempts = "F"}, {.flakes = 0}}), "none"},
      {"the first was 14 days ago", action({{2, 0h}, {1, days{14}}}), "disable"},
      {"it was longer ago", action({{2, 0h}, {1, days{14} + 1s}}), "none"},
      {"the window's length is a setting", format_time(window_start(now, {.window_days = 3})), "2024-10-01T00:00:00Z"},
  });
}

TEST_CASE("off trunk it takes three different changes") {
  check_rows({
      {"three branches", on_changes({.branch = "a"}, {.branch = "b"}, {.branch = "c"}), "disable"},
      {"three flakes on two", on_changes({.branch = "a"}, {.branch = "a"}, {.branch = "b"}), "none"},
      {"forks whose branches have one name",
       on_changes({.branch = "patch-1", .pr = 1}, {.branch = "patch-1", .pr = 2}, {.pr = 3}), "disable"},
      {"a branch and its pull request are one", on_changes({.branch = "a"}, {.branch = "a", .pr = 1}, {.branch = "b"}),
       "none"},
      {"trunk is one of them", on_changes(trunk, topic, other_topic, {.disable_flakes = 4}), "disable"},
  });
}

TEST_CASE("a listed test widens on one trunk flake only with a signature it is listed for") {
  const Quarantine listed{.listing = {.id = 1_entry, .automatic = {"linux"}}, .signatures = {1_signature}};
  const std::vector<PastFlake> two{{2, 0h}, {1, 1h}};
  check_rows({
      {"on trunk, with that signature", action({{1, 0h}}, listed), "widen"},
      {"with another", action({{1, 0h, trunk, 2_signature}}, listed), "none"},
      {"on a branch", action({{1, 0h, topic}}, listed), "none"},
      {"twice with another", action({{2, 0h, trunk, 2_signature}, {1, 1h, trunk, 2_signature}}, listed), "widen"},
      {"it is listed here already", action(two, {.listing = {.automatic = {rocm}}}), "none"},
      {"by hand", action(two, {.listing = {.manual = all_platforms}}), "none"},
      {"it is held here", action(two, {.held = {{rocm, {}}}}), "none"},
      {"it is held elsewhere", action(two, {.held = {{"linux", {}}}}), "disable"},
  });
}

TEST_CASE("only commits first seen after a release or a rejection count") {
  const ReleaseMark mark{.last_commit = 5_commit, .time = now - 2h};
  Quarantine released{.listing = {.id = 1_entry, .automatic = {rocm}}, .signatures = {1_signature}};
  release(released, rocm, mark, "fixed");
  const Quarantine rejected{.rejections = {{rocm, mark}}};
  check_rows({
      {"commits from before the release", action({{5, 0h}, {4, 1h}}, released), "none"},
      {"a later one, with a known signature", action({{6, 0h}}, released), "reopen"},
      {"that ran before the release", action({{6, 3h}}, released), "none"},
      {"clocks may be a minute apart", action({{6, 2h + 1min}}, released), "reopen"},
      {"and no more", action({{6, 2h + 61s}}, released), "none"},
      {"another signature, before and after",
       action({{6, 0h, trunk, 2_signature}, {5, 1h, trunk, 2_signature}}, released), "none"},
      {"twice after", action({{7, 0h, trunk, 2_signature}, {6, 1h, trunk, 2_signature}}, released), "reopen"},
      {"one flake since the rejection", action({{6, 0h}, {5, 1h}}, rejected), "none"},
      {"two since", action({{7, 0h}, {6, 1h}}, rejected), "disable"},
      {"it was rejected elsewhere", action({{5, 0h}, {4, 1h}}, {.rejections = {{"linux", mark}}}), "disable"},
  });
}

Decision decided(const std::vector<PastFailure>& flakes) {
  return consider_disabling({Quarantine{}, rocm, flakes, now}, defaults).value();
}

TEST_CASE("a disable gives the flakes that count as its evidence") {
  auto rerun = past_failures({{.attempts = "FFP"}, {.attempts = "FFP"}});
  rerun[1].failure.run = 2_run;
  std::vector<PastFlake> many;
  while (many.size() < 21) many.push_back({.commit = std::ssize(many) + 1});
  check_rows({
      {"the third is too old",
       show_whole(decided(past_failures({{3, 0h}, {2, 3h, topic, 2_signature}, {1, days{15}}}))),
       "disable rocm: Flaky in 2 runs on rocm within 3 hours: 2 failures, 2 passes [commits=c3,c2 failures=2 "
       "first_seen=2024-10-03T21:00:00Z flakes=2 message=error 1 passes=2 runs=3,2]"},
      {"a commit's executions count once, however many runs it has", show_whole(decided(rerun)),
       "disable rocm: Flaky in 2 runs on rocm within a minute: 2 failures, 1 pass [commits=c1 failures=2 "
       "first_seen=2024-10-04T00:00:00Z flakes=2 message=error 1 passes=1 runs=1,2]"},
      {"it names twenty runs at most", show(decided(past_failures(many)).evidence.at("runs")),
       "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20"},
  });
}

}  // namespace
}  // namespace deflake::tables::disable_test
