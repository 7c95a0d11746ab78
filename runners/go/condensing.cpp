#include "runners/go/condensing.hpp"

#include <map>
#include <vector>

#include "util/text.hpp"

namespace deflake::runners::go {
namespace {

// As it is written, escapes and all. A key cannot appear within a value, where its quotes would be escaped.
std::string_view event_field(std::string_view line, std::string_view key) {
  const auto found = line.find(key);
  if (found == std::string_view::npos) return {};
  line.remove_prefix(found + key.size());
  std::size_t end = 0;
  while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
  return line.substr(0, end);
}

// Finds the lines that can go.
class Sieve {
 public:
  void take(std::string_view line) {
    const auto number = static_cast<std::uint32_t>(unused.size());
    unused.push_back(false);
    if (!line.starts_with(R"({"Time":")") || !line.ends_with('}')) return;
    const auto action = event_field(line, R"("Action":")");
    const auto test = event_field(line, R"("Test":")");
    auto& package = packages_[std::string{event_field(line, R"("Package":")")}];
    const auto running = package.tests.find(test);
    auto& printed = running == package.tests.end() ? package.printed : running->second;
    if (action == "run") package.tests.try_emplace(std::string{test});
    // "ok" tells whether the results are from the cache.
    if (action == "output" && !(test.empty() && event_field(line, R"("Output":")").starts_with("ok")))
      printed.push_back(number);
    if (!is_among(action, {"pass", "skip", "fail"}) || (!test.empty() && running == package.tests.end())) return;
    if (action != "fail") {
      for (const auto earlier : printed) unused[earlier] = true;
    }
    test.empty() ? void(package = {}) : void(package.tests.erase(running));
  }

  std::vector<bool> unused;  // By line.

 private:
  struct Package {
    std::vector<std::uint32_t> printed;
    std::map<std::string, std::vector<std::uint32_t>, std::less<>> tests;  // Those that are running.
  };

  std::map<std::string, Package> packages_;
};

}  // namespace

std::optional<std::string> condensed_events(std::istream& stream) {
  std::string text(65536, '\0');
  text.resize(stream.read(text.data(), std::ssize(text)).gcount());
  if (text.find('\0') != std::string::npos || trim(text).starts_with('<') || !contains(text, "\n{\"Time\":\""))
    return std::nullopt;
  const auto each_line = [&](auto use) {
    stream.clear();
    stream.seekg(0);
    for (std::string line; std::getline(stream, line);) use(line);
  };
  Sieve sieve;
  each_line([&](std::string_view line) { sieve.take(trim(line)); });
  text.clear();
  std::size_t number = 0;
  each_line([&](const std::string& line) {
    if (number >= sieve.unused.size() || !sieve.unused[number++]) text.append(line).append("\n");
  });
  return stream.bad() ? std::nullopt : std::optional{std::move(text)};
}

}  // namespace deflake::runners::go
