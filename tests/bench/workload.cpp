#include "tests/bench/workload.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include <fmt/format.h>

#include "model/runs/run.hpp"

namespace deflake::bench {
namespace {

constexpr int tests_per_class = 250;

std::string trace_for(int test) {
  std::string trace = "Traceback (most recent call last):";
  for (int frame = 0; trace.size() < 4000; ++frame) {
    trace += fmt::format("   File /opt/conda/lib/python3.10/site-packages/torch/module_{}.py, line {}, in wrapper_{}",
                         (test + frame * 37) % 211, (test * 7 + frame * 131) % 3000, frame);
  }
  return trace;
}

std::string message_for(int test) {
  return fmt::format("RuntimeError: expected {} but the worker gave up", test % 2 == 0 ? "a tensor" : "a stream");
}

bool flakes_on(int test, int platform) { return test / Workload::flaky_gap % 5 == platform % 5; }

void append_number(std::string& text, int number) {
  std::array<char, 16> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

void append_seconds(std::string& text, int milliseconds) {
  append_number(text, milliseconds / 1000);
  append_number(text, 1000 + milliseconds % 1000);
  text[text.size() - 4] = '.';
}

}  // namespace

Workload::Workload() : order_(tests) {
  const std::array operators{"nn_functional_conv_transpose", "linalg_matrix_rank_hermitian", "scatter_reduce_amax",
                             "fft_irfft", "special_bessel"};
  const std::array kinds{"comprehensive", "noncontiguous_samples", "variant_consistency_eager", "forward_ad"};
  const std::array types{"float16", "bfloat16", "float32", "float64", "complex64", "int64"};
  std::lognormal_distribution<float> duration{3.5F, 2};
  for (int test = 0; test < tests; ++test) {
    names_.push_back(fmt::format("test_{}_{}_{}_cuda_{}", kinds[test / 30 % 4], operators[test / 6 % 5], test / 120,
                                 types[test % 6]));
    milliseconds_.push_back(std::min(duration(random_), 600'000.0F));
  }
  std::iota(order_.begin(), order_.end(), 0);
}

std::string Workload::query_for(const std::string& commit, int platform, int second, bool on_trunk) const {
  return fmt::format(
      "commit={0}&platform=platform-{1}&job=test&ci_run={0}&time={2}&log_url=https://ci.example.com/logs/{2}&{3}",
      commit, platform, 1'600'000'000 + second,
      on_trunk ? "branch=main" : fmt::format("pr={}", 1 + runs_ / runs_per_commit));
}

Workload::Run Workload::shard_of(const std::string& query, int shard, int platform, bool with_breakage) {
  Run run{query};
  run.results.reserve(shard_size + 10);
  for (int place = shard * shard_size; place < (shard + 1) * shard_size; ++place) {
    const auto test = order_[place];
    const auto chance = random_();
    const auto milliseconds = static_cast<int>(milliseconds_[test] * (0.8F + static_cast<float>(chance % 400) / 1000));
    const bool flakes = test % flaky_gap == 0 && flakes_on(test, platform) && chance / 400 % 100 < 18;
    if (flakes) run.results.push_back({test, milliseconds, true});
    run.results.push_back({test, milliseconds, with_breakage && !flakes && chance / 400 % 10'000 == 100});
  }
  return run;
}

Workload::Run Workload::next() {
  const auto commit = runs_ / runs_per_commit;
  const auto within = runs_ % runs_per_commit;
  if (within == 0) seconds_ += 60 * minutes_per_commit;
  if (within == 0 && reshuffles) std::shuffle(order_.begin(), order_.end(), random_);
  const auto query =
      query_for(fmt::format("{:040x}", 0xc0ffee00 + commit), within / shards, seconds_ + within, commit % 4 != 3);
  ++runs_;
  return shard_of(fmt::format("{}&shard={}/{}", query, within % shards + 1, shards), within % shards, within / shards,
                  true);
}

std::vector<Workload::Run> Workload::first_runs() {
  std::vector<Run> runs;
  runs.reserve(shards + 2 * platforms);
  for (int shard = 0; shard < shards; ++shard)
    runs.push_back(shard_of(query_for("a0", 0, ++seconds_, true) + "&partial=true", shard, -1, false));
  for (const auto* commit : {"a1", "a2"}) {
    for (int platform = 0; platform < platforms; ++platform) {
      for (int test = 0, count = 0; test < tests; test += flaky_gap) {
        if (!flakes_on(test, platform)) continue;
        // A few at a time, or they would be an incident.
        if (count++ % 15 == 0) runs.push_back({query_for(commit, platform, ++seconds_, true) + "&partial=true"});
        runs.back().results.insert(runs.back().results.end(), {{test, 1, true}, {test, 1, false}});
      }
    }
  }
  return runs;
}

Workload::Run Workload::rerun(int number) {
  return shard_of(query_for("b0", 0, ++seconds_, true) + fmt::format("&attempt={}", number), 0, 0, false);
}

Workload::Run Workload::small(int number) {
  Run run{query_for(fmt::format("d{}", number / 200), number % platforms, ++seconds_, true) + "&partial=true"};
  for (int test = number % 20 * 50; run.results.size() < 50; ++test)
    run.results.push_back({test, static_cast<int>(milliseconds_[test])});
  return run;
}

Workload::Run Workload::fresh(int number) {
  Run run{query_for("e0", 0, ++seconds_, true) + "&partial=true"};
  for (int test = 0; test < shard_size; ++test) run.results.push_back({tests + number * shard_size + test, 5});
  return run;
}

std::string Workload::junit(const Run& run) const {
  std::string text = fmt::format(
      R"(<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" tests="{}">)", shard_size);
  text.reserve(run.results.size() * 180);
  for (auto result = run.results.begin(); result != run.results.end(); ++result) {
    const bool retried = result->failed && result + 1 != run.results.end() && result[1].test == result->test;
    text += R"(<testcase classname="TestOpsCUDA)";
    append_number(text, result->test / tests_per_class);
    text.append(R"(" name=")").append(name(result->test)).append(R"(" time=")");
    append_seconds(text, result->milliseconds);
    text += R"(" file="inductor/test_ops_)";
    append_number(text, result->test / tests_per_class / 2);
    text += !result->failed
                ? R"(.py"/>)"
                : fmt::format(R"(.py"><{0} message="{1}">{2}</{0}></testcase>)", retried ? "rerun" : "failure",
                              message_for(result->test), trace_for(result->test));
    if (retried) ++result;
  }
  return text + "</testsuite></testsuites>";
}

std::string Workload::native(const Run& run) const {
  std::string text = R"({"results":[)";
  text.reserve(run.results.size() * 200);
  for (const auto& [test, milliseconds, failed] : run.results) {
    text += R"({"suite":"TestOpsCUDA)";
    append_number(text, test / tests_per_class);
    text.append(R"(","name":")").append(name(test)).append(R"(","duration":)");
    append_seconds(text, milliseconds);
    text += R"(,"file":"inductor/test_ops_)";
    append_number(text, test / tests_per_class / 2);
    text += failed ? fmt::format(R"(.py","status":"failed","message":"{}","trace":"{}"}},)", message_for(test),
                                 trace_for(test))
                   : R"(.py","status":"passed"},)";
  }
  text.back() = ']';
  return text + "}";
}

}  // namespace deflake::bench
