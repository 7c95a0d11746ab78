#include "runners/bazel/events.hpp"

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "runners/native_report.hpp"
#include "util/regex.hpp"

namespace deflake::runners::bazel {
namespace {

using nlohmann::json;
using Entry = NativeReport::Entry;

constexpr std::size_t log_kept = 8000;

// "" for a file that lies only in a remote cache.
std::string path_of_output(const json& result, std::string_view name) {
  static const RE2 local{R"(^file://(?:/([A-Za-z]:/.*)|(/.*)))"};
  for (const auto& output : result.value("testActionOutput", json::array())) {
    const auto uri = output.value("uri", "");
    const auto found = output.value("name", "") == name ? groups<2>(local, uri) : std::nullopt;
    if (found) return replace_all(found->at(0).empty() ? found->at(1) : found->at(0), "%20", " ");
  }
  return "";
}

// Bazel writes a report for a test that has written none, with one case of the suite's own name.
std::string failed_cases(const std::string& xml) {
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  Words lines;
  for (const auto& found : document.select_nodes("//testcase[@name != ../@name]/*[self::failure or self::error][1]")) {
    const auto failure = found.node();
    const auto test = failure.parent();
    lines.push_back(
        fmt::format("{}: {}", join_present({test.attribute("classname").value(), test.attribute("name").value()}, "."),
                    trim(failure.attribute("message").as_string(failure.child_value()))));
  }
  return join(lines, "\n");
}

class Reader {
 public:
  Reader(const Machine& machine, Account& account) : machine_{machine}, account_{account} {}

  void read(const json& event) {
    const auto id = event.value("id", json::object());
    if (event.contains("testResult")) read_attempt(id.at("testResult"), event.at("testResult"));
    if (event.contains("testSummary")) read_summary(id.at("testSummary"), event.at("testSummary"));
    if (id.contains("testSummary") && event.contains("aborted") && event.at("aborted").value("reason", "") != "SKIPPED")
      account_.finished = false;
    has_ended_ |= event.contains("finished");
  }

  std::string finish() {
    if (!has_ended_) report_.problems.emplace_back("Bazel ended in the middle of its run");
    account_.finished = account_.finished.value_or(true);
    return report_.text();
  }

 private:
  // One target may be tested in several configurations.
  static std::string key_of(const json& id) { return id.value("label", "") + id.value("configuration", json{}).dump(); }

  Entry entry_of(const json& id) const {
    const auto label = id.value("label", "");
    auto package = std::string_view{label}.substr(0, label.rfind(':'));
    if (package.starts_with("@@//")) package.remove_prefix(2);
    Entry entry{std::string{package}, label.substr(label.rfind(':') + 1)};
    entry.definition = key_of(id);
    if (!consume(package, "//")) return entry;
    entry.file = join_present({package, "BUILD.bazel"}, "/");
    if (machine_.content_of(entry.file).empty()) entry.file = join_present({package, "BUILD"}, "/");
    return entry;
  }

  void read_attempt(const json& id, const json& result) {
    auto entry = entry_of(id);
    const auto status = result.value("status", "NO_STATUS");
    const auto log = path_of_output(result, "test.log");
    const auto xml = path_of_output(result, "test.xml");
    account_.outputs.insert(account_.outputs.end(), {log, xml});
    entry.cached = result.value("cachedLocally", false) ||
                   result.value("executionInfo", json::object()).value("cachedRemotely", false);
    entry.seconds = parse_number(result.value("testAttemptDurationMillis", "")).value_or(0) / 1000;
    if (is_among(status, {"PASSED", "FLAKY"})) return void(passes_.insert_or_assign(key_of(id), std::move(entry)));
    if (!is_among(status, {"FAILED", "TIMEOUT"})) return void(account_.finished = false);
    const auto text = machine_.content_of(log);
    // Bazel's own heading ends in a rule.
    const auto rule = text.find("-----\n");
    entry.trace = keep_ends(trim(rule < 1000 ? text.substr(rule + 6) : text), log_kept);
    entry.message = status == "TIMEOUT" ? "It timed out" : failed_cases(machine_.content_of(xml));
    entry.outcome = Outcome::failed;
    report_.entries.push_back(std::move(entry));
  }

  // The pass of one shard, or of one of several runs, is no pass of the target.
  void read_summary(const json& id, const json& summary) {
    const auto status = summary.value("overallStatus", "NO_STATUS");
    const auto pass = passes_.find(key_of(id));
    if (is_among(status, {"PASSED", "FLAKY"}) && pass != passes_.end()) report_.entries.push_back(pass->second);
    if (is_among(status, {"NO_STATUS", "INCOMPLETE", "TOOL_HALTED_BEFORE_TESTING"})) account_.finished = false;
    if (is_among(status, {"FAILED_TO_BUILD", "REMOTE_FAILURE"}))
      report_.problems.push_back(fmt::format("{} ended as {}", quote(id.value("label", "")), status));
  }

  const Machine& machine_;
  Account& account_;
  NativeReport report_;
  std::map<std::string, Entry> passes_;
  bool has_ended_ = false;
};

}  // namespace

std::string native_report_of(std::string_view events, const Machine& machine, Account& account) {
  Reader reader{machine, account};
  while (!events.empty()) {
    const auto line = take_line(events);
    // Most events are about the build.
    if (!contains(line, R"("test)") && !contains(line, R"("finished")")) continue;
    if (const auto event = json::parse(line, nullptr, false); event.is_object()) reader.read(event);
  }
  return reader.finish();
}

}  // namespace deflake::runners::bazel
