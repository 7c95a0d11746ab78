#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <filesystem>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <malloc.h>

#include "model/ids.hpp"
#include "tests/bench/baselines.hpp"
#include "tests/bench/server.hpp"
#include "tests/bench/store.hpp"

// bench BINARY FOLDER [PART...] measures the real server through HTTP. docs/performance.md explains its figures.
namespace deflake::bench {
namespace {

namespace fs = std::filesystem;

const std::string api = "/api/v1/projects/bench";

template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  fmt::print("{}\n", fmt::format(format, std::forward<Args>(args)...));
  std::fflush(stdout);
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

struct Places {
  fs::path binary;
  fs::path folder;
};

// A server that has seen every test and listed 500. Making an upload's text is never timed.
struct Bench {
  Bench(const Places& places, const std::string& name, Engine engine = Engine::sqlite)
      : store{engine, places.folder / name}, server{places.binary, store.address}, client{server.port} {
    client.call("PATCH", api + "/settings", R"({"hold_quarantines": 1000})");
    for (const auto& run : workload.first_runs()) upload(run);
  }

  double upload(const Workload::Run& run, bool native = false) {
    const auto body = native ? workload.native(run) : workload.junit(run);
    return seconds_for([&] { client.call("POST", api + "/runs?" + run.query, body); });
  }

  // The seconds that each took.
  std::vector<double> load(int runs, bool native = false) {
    std::vector<double> seconds(runs);
    for (auto& took : seconds) took = upload(workload.next(), native);
    return seconds;
  }

  double rate(int runs, bool native = false) { return Workload::shard_size / mean(load(runs, native)); }

  Store store;
  Workload workload;
  Server server;
  Client client;
};

void ingest(const Places& places) {
  Bench bench{places, "ingest"};
  bench.load(180);
  std::vector<double> junit;
  std::vector<double> native;
  std::vector<double> stored;
  auto store_rows = row_store_rate(places.folder / "rows.db");
  // In turns, since the machine's speed changes from second to second.
  for (int round = 0; round < 15; ++round) {
    junit.push_back(bench.rate(30));
    native.push_back(bench.rate(30, true));
    stored.push_back(store_rows(30));
  }
  const auto rows = mean(stored);
  const auto parsing = parsing_rate(180);
  say("JUnit: {:.0f} results a second; {:.1f} times a row store's {:.0f}; {:.0f}% of parsing alone, {:.0f}",
      mean(junit), mean(junit) / rows, rows, 100 * mean(junit) / parsing, parsing);
  say("Native JSON: {:.0f} results a second; {:.2f} times JUnit", mean(native), mean(native) / mean(junit));
  bench.workload.reshuffles = true;
  const auto reshuffled = bench.rate(450);
  say("Reshuffled on every commit: {:.0f} results a second; {:.2f} times the cost", reshuffled,
      mean(junit) / reshuffled);
}

double small_rate(Bench& bench) {
  constexpr int clients = 32;
  constexpr int uploads = clients * 300;
  std::vector<std::pair<std::string, std::string>> requests;
  for (int number = 0; number < uploads; ++number) {
    const auto run = bench.workload.small(number);
    requests.emplace_back(api + "/runs?" + run.query, bench.workload.junit(run));
  }
  return uploads / seconds_for([&] {
           std::atomic<int> next = 0;
           std::vector<std::jthread> threads(clients);
           for (auto& thread : threads) {
             thread = std::jthread{[&] {
               Client client{bench.server.port};
               for (int number = next++; number < uploads; number = next++)
                 client.call("POST", requests[number].first, requests[number].second);
             }};
           }
         });
}

void small(const Places& places) {
  Bench bench{places, "small"};
  const auto rate = small_rate(bench);
  const auto bare = bare_commit_rate(places.folder / "bare.db", 3000);
  say("Uploads of 50 from 32 clients: {:.0f} a second; {:.2f} times bare SQLite's {:.0f} commits", rate, rate / bare,
      bare);
}

void show_list(Bench& bench) {
  const auto target = api + "/disabled?platform=platform-3";
  const auto rate_of = [&](const std::string& path, std::string_view headers) {
    constexpr int requests = 20'000;
    return requests / seconds_for([&] {
             for (int number = 0; number < requests; ++number) bench.client.call("GET", path, "", headers);
           });
  };
  const auto health = rate_of("/healthz", "");
  const auto whole = rate_of(target, "");
  const auto unchanged = rate_of(target, "If-None-Match: *\r\n");
  say("The list ({} bytes): {:.0f} a second; {:.2f} times /healthz's {:.0f}; as a 304, {:.2f} times",
      bench.client.call("GET", target).size(), whole, whole / health, health, unchanged / health);

  std::atomic<bool> loading = true;
  const std::jthread loader{[&] {
    bench.load(450);
    loading = false;
  }};
  Client reader{bench.server.port};
  std::vector<double> waits;
  for (; loading; std::this_thread::sleep_for(std::chrono::milliseconds{1}))
    waits.push_back(1000 * seconds_for([&] { reader.call("GET", target); }));
  say("The list during ingest: median {:.2f} ms, p99 {:.2f} ms", quantile(waits, 0.5), quantile(waits, 0.99));
}

void list(const Places& places) {
  Bench bench{places, "list"};
  show_list(bench);
}

void one_commit(const Places& places) {
  Bench bench{places, "commit"};
  std::vector<double> seconds;
  for (int number = 1; number <= 5000; ++number) seconds.push_back(1000 * bench.upload(bench.workload.rerun(number)));
  const auto early = quantile({seconds.begin() + 4, seconds.begin() + 15}, 0.5);
  const auto late = quantile({seconds.end() - 51, seconds.end()}, 0.5);
  say("One commit: its 10th run {:.1f} ms, its 5,000th {:.1f} ms; {:.2f} times the cost", early, late, late / early);
}

void memory(const Places& places) {
  {
    Bench bench{places, "memory"};
    bench.load(450);
    say("Memory: at most {} MB", bench.server.peak_megabytes());
    std::vector<double> seconds(91);
    for (int number = 0; number < std::ssize(seconds); ++number)
      seconds[number] = bench.upload(bench.workload.fresh(number));
    bench.load(90);
    say("Memory with a million tests: at most {} MB; {:.0f} new tests a second", bench.server.peak_megabytes(),
        Workload::shard_size / mean(seconds));
  }
  std::optional<Server> server;
  say("Ready {:.3f} s after its start", seconds_for([&] {
        Client{server.emplace(places.binary, places.folder / "memory" / "deflake.db").port}.call("GET",
                                                                                                 api + "/disabled");
      }));
}

void show_pages(Bench& bench, int runs) {
  std::string line;
  const auto commit = fmt::format("/commits/{:040x}", 0xc0ffee00 + runs / Workload::runs_per_commit - 1);
  for (const auto& page : std::vector<std::string>{"", "?q=fft_irfft", "/tests/1", "/disabled", "/runs", "/runs/500",
                                                   commit, "/pulls/4", "/compare", "/decisions", "/incidents"}) {
    std::vector<double> seconds(7);
    for (auto& took : seconds) took = seconds_for([&] { bench.client.call("GET", "/projects/bench" + page); });
    line += fmt::format(" {}={:.1f}",
                        page.empty()     ? "/"
                        : page == commit ? "/commits"
                                         : page,
                        1000 * quantile(seconds, 0.5));
  }
  say("  pages in ms:{}", line);
}

void grow(const Places& places, int most_runs, Engine engine = Engine::sqlite) {
  Bench bench{places, "growth", engine};
  for (int runs = 1000, done = 0; runs <= most_runs; done = runs, runs *= 10) {
    bench.load(runs - done - 450);
    const auto rate = bench.rate(450);
    const auto [all, without] = bench.store.bytes();
    const auto results = static_cast<double>(runs) * Workload::shard_size;
    say("At {:.0f} million results: {:.0f} a second; {} MB; {:.2f} bytes a result without tracebacks, {:.2f} with; at "
        "most {} MB of memory",
        results / 1e6, rate, all / 1'000'000, static_cast<double>(without) / results,
        static_cast<double>(all) / results, bench.server.peak_megabytes());
    show_pages(bench, runs);
  }
}

// A commit a day, and a run of names that never recur, with 20 days kept.
void retention(const Places& places) {
  Bench bench{places, "retention"};
  bench.client.call("PATCH", api + "/settings", R"({"retention_days": 20})");
  bench.workload.minutes_per_commit = 24 * 60;
  std::vector<double> filling;
  std::vector<double> level;
  for (int day = 1; day <= 60; ++day) {
    std::ranges::copy(bench.load(Workload::runs_per_commit), std::back_inserter(day <= 20 ? filling : level));
    auto fleeting = bench.workload.fresh(day);
    fleeting.results.resize(1000);
    bench.upload(fleeting);
    if (day % 10 == 0) say("Retention, day {}: {} MB", day, bench.store.bytes().all / 1'000'000);
  }
  say("An upload's p99: {:.1f} ms before anything expires, {:.1f} ms while it does", 1000 * quantile(filling, 0.99),
      1000 * quantile(level, 0.99));
}

void postgres(const Places& places) {
  Bench file{places, "file", Engine::sqlite};
  Bench shared{places, "shared", Engine::postgres};
  file.load(180);
  shared.load(180);
  const auto logged = shared.store.logged_bytes();
  std::vector<double> on_file;
  std::vector<double> on_shared;
  for (int round = 0; round < 5; ++round) {
    on_file.push_back(file.rate(90));
    on_shared.push_back(shared.rate(90));
  }
  say("JUnit on PostgreSQL: {:.0f} results a second; {:.2f} times SQLite's {:.0f}; {:.1f} bytes of log a result",
      mean(on_shared), mean(on_shared) / mean(on_file), mean(on_file),
      static_cast<double>(shared.store.logged_bytes() - logged) / (450 * Workload::shard_size));
  show_list(shared);
  const auto small_on_file = small_rate(file);
  const auto small_on_shared = small_rate(shared);
  say("Uploads of 50 on PostgreSQL: {:.0f} a second; {:.2f} times SQLite's {:.0f}", small_on_shared,
      small_on_shared / small_on_file, small_on_file);
}

int run(std::span<char*> arguments) {
  using Part = std::pair<std::string_view, void (*)(const Places&)>;
  const std::vector<Part> parts{
      {"ingest", ingest},
      {"small", small},
      {"list", list},
      {"commit", one_commit},
      {"memory", memory},
      {"retention", retention},
      {"growth", [](const Places& places) { grow(places, 10'000); }},
      {"postgres", postgres},
      {"postgres-growth", [](const Places& places) { grow(places, 10'000, Engine::postgres); }},
      {"billion", [](const Places& places) { grow(places, 100'000); }}};
  const std::vector<std::string_view> wanted{arguments.begin() + std::min<std::ptrdiff_t>(3, std::ssize(arguments)),
                                             arguments.end()};
  const auto is_part = [&](std::string_view name) { return std::ranges::count(parts, name, &Part::first) > 0; };
  if (arguments.size() < 3 || !std::ranges::all_of(wanted, is_part)) {
    say("usage: bench BINARY FOLDER [ingest small list commit memory retention growth postgres postgres-growth "
        "billion]");
    return 2;
  }
  const Places places{fs::absolute(arguments[1]), fs::path{arguments[2]} / "scratch"};
  for (const auto& [name, measure] : parts) {
    if (wanted.empty() ? name == "billion" : std::ranges::count(wanted, name) == 0) continue;
    fs::remove_all(places.folder);
    fs::create_directories(places.folder);
    measure(places);
  }
  return 0;
}

}  // namespace
}  // namespace deflake::bench

int main(int argc, char** argv) {
  try {
    // As in the server, so that parsing alone is measured on equal terms.
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    return deflake::bench::run({argv, static_cast<std::size_t>(argc)});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench: %s\n", error.what());
    return 1;
  }
}
