#include "client/door/repeats.hpp"

#include "client/door/summary.hpp"
#include "detectors/door/repeats.hpp"
#include "tests/support/catch.hpp"

namespace deflake::client {
namespace {

// Each test goes round its letters: P passes, F fails, D fails for a full disk, X kills the runner and H hangs. N
// passes only after the test "a". A launch takes a second, and the time of its tests.
struct RepeatingRunner final : Invoker {
  bool selects_tests() const override { return true; }

  Result<Invocation> invoke(const runners::Selection& selection, Manner /*manner*/) const override {
    if (selection.tests.size() > most_selected) return fail(Errc::invalid, "too many");
    Invocation done{.took = Seconds{1}};
    Words results;
    auto& ran = launches.emplace_back();
    for (const auto& test : selection.tests) {
      if (!letters.contains(test.name)) continue;
      const auto& own = letters.at(test.name);
      const char letter = own[executions[test.name]++ % own.size()];
      const bool passes = letter == 'P' || (letter == 'N' && contains(ran, "a"));
      ran += test.name;
      if (letter == 'X' || letter == 'H')
        return Invocation{.exit_code = 137, .timed_out = letter == 'H', .took = done.took};
      if (!passes) done.exit_code = 1;
      if (seconds.contains(test.name)) done.took += Seconds{seconds.at(test.name)};
      results.push_back(fmt::format(R"({{"name": "{}", "status": "{}", "message": "{}"}})", test.name,
                                    passes ? "passed" : "failed",
                                    letter == 'D' ? "No space left on device" : "Timeout"));
    }
    done.files = {{"report.json", "[" + join(results, ",") + "]"}};
    return done;
  }

  // Vets the tests with these one-letter names as new ones, and gives their repeats.
  Words vet(std::string_view names, double budget = 1000) {
    std::vector<Test> all;
    for (const auto& [name, own] : letters) all.push_back({.name = name, .file = "one.py"});
    for (const char name : names) {
      const std::string own{name};
      candidates.push_back({{{.name = own, .file = "one.py"}, Suspicion::is_new}, seconds[own]});
    }
    const auto needs_more = [&](const Candidate& one) { return detectors::needs_repeats(one.vetted, 0, settings); };
    const auto time_limit = [](const runners::Selection& /*selection*/) { return 30.0; };
    spent = repeat_candidates(*this, candidates, {{}, settings, all, nullptr, 1, budget, needs_more, time_limit});
    unvetted = join(describe_unvetted(candidates, budget, settings), "\n");
    Words repeats;
    for (const auto& one : candidates) repeats.push_back(one.vetted.repeats);
    return repeats;
  }

  std::map<std::string, std::string> letters;
  std::map<std::string, double> seconds;
  std::size_t most_selected = 100;
  Settings settings{.door_rate = 0.5};  // Five passes are enough.
  mutable std::map<std::string, std::size_t> executions;
  mutable Words launches;
  std::vector<Candidate> candidates;
  double spent = 0;
  std::string unvetted;
};

RepeatingRunner runner_of(std::map<std::string, std::string> letters) {
  RepeatingRunner runner;
  runner.letters = std::move(letters);
  return runner;
}

}  // namespace

TEST_CASE("vetted tests share their launches, until the last has its answer") {
  auto runner = runner_of({{"a", "P"}, {"b", "FP"}, {"c", "P"}});
  CHECK(runner.vet("ab") == Words{"PPPPPP", "FPFPFP"});
  CHECK(runner.launches == Words(6, "ab"));
  CHECK((runner.candidates[1].vetted.message == "Timeout" && runner.unvetted.empty()));
}

TEST_CASE("a test that needs its neighbours gets them, and one that never passes again is no flake") {
  auto runner = runner_of({{"a", "P"}, {"b", "N"}, {"c", "F"}});
  CHECK(runner.vet("bc") == Words{Attempts(20, 'P'), ""});
  CHECK(runner.launches.back() == "abc");
  CHECK(runner.unvetted ==
        "Not vetted, as they failed and did not pass again: 'c'. They may need other tests, or leave something behind. "
        "The first said: Timeout");
}

TEST_CASE("a crash or a hang now and then is a failure, and a full disk is none") {
  for (const auto& [letters, repeats] : std::map<std::string, std::string>{
           {"PX", "PFPFPFP"}, {"PHPPPPPPPPPPPPPPPPPPPPPP", "PFPPPPPPPPPPPPPPPPPP"}, {"PD", "PPPPP"}, {"PH", "PFP"}})
    CHECK(runner_of({{"a", letters}}).vet("a") == Words{repeats});
}

TEST_CASE("a test that the runner does not find is given up at once") {
  auto runner = runner_of({});
  CHECK(runner.vet("a") == Words{""});
  CHECK(runner.launches.size() == 1);
  CHECK(contains(runner.unvetted, "did not run them when asked by name: 'a'"));
}

TEST_CASE("too many tests for one launch are divided") {
  auto runner = runner_of({{"a", "P"}, {"b", "P"}, {"c", "P"}});
  runner.most_selected = 2;
  CHECK(runner.vet("abc") == Words(3, "PPPPP"));
}

TEST_CASE("the budget holds, slow tests do not starve quick ones, and what is left is named") {
  auto runner = runner_of({{"a", "P"}, {"b", "P"}, {"c", "P"}, {"d", "P"}});
  runner.seconds = {{"b", 9}, {"c", 50}, {"d", 50}};
  CHECK(runner.vet("dcba", 30) == Words{"", "", "PP", "PPPPP"});
  CHECK(runner.spent <= 30);
  CHECK(runner.unvetted ==
        "The 30 s for vetting (--vet-budget) ran out on 'b'. Each passed 2 repeats or more, so a flake that fails less "
        "than 78% of the time could have slipped through\n"
        "The 30 s for vetting (--vet-budget) left no time for 'd', 'c', so any flake there could have slipped through");
}

TEST_CASE("a failure at the end of the budget is followed up") {
  auto runner = runner_of({{"a", "PPPFPPPP"}});
  CHECK(runner.vet("a", 4) == Words{"PPPFPP"});
  CHECK(runner_of({{"a", "PFFFFFFF"}}).vet("a", 4) == Words{"P"});
}

TEST_CASE("a crash is traced to its test, and is a failure of all that it may be of if it never comes back") {
  const auto failed = [](const std::string& letters) {
    std::string names;
    for (const auto& repeats : runner_of({{"a", "P"}, {"b", letters}, {"c", "P"}}).vet("abc"))
      names += contains(repeats, "F") ? 'F' : 'P';
    return names;
  };
  CHECK(failed("PPX") == "PFP");
  CHECK(failed("PX" + std::string(50, 'P')) == "FFF");
}

}  // namespace deflake::client
