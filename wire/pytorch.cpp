#include "wire/pytorch.hpp"

#include "model/object_reader.hpp"
#include "model/pytorch/naming.hpp"
#include "util/json.hpp"
#include "util/regex.hpp"

namespace deflake::wire {
namespace {

// As PyTorch publishes them: sorted keys, two spaces.
std::string dump_as_published(const nlohmann::json& value) { return ascii_json_text(value, 2) + "\n"; }

Result<PytorchEntry> parse_entry(const std::string& key, const nlohmann::json& value) {
  static const RE2 name_and_suite{R"(^\s*([^\s\pC]+)\s+\(([^\s\pC()]*[^\s\pC().])\)\s*$)"};
  static const RE2 last_number{R"((?:/|/browse/\w+-)(\d{1,15})/?$)"};
  const auto parts = key.size() <= 4000 ? groups<2>(name_and_suite, key) : std::nullopt;
  if (!parts)
    return fail(Errc::invalid, "{} is no test as PyTorch names them: \"test_name (__main__.Suite)\"", quote(key));
  const auto size = value.is_array() ? value.size() : 0;
  if (size < 2 || size > 3 || !value.back().is_array() || !value[size - 2].is_string())
    return fail(Errc::invalid, "{} must have [issue number, URL, platforms], or [URL, platforms]", quote(key));

  const nlohmann::json fields{
      {"issue", size == 3 ? value[0] : nlohmann::json{}}, {"url", value[size - 2]}, {"platforms", value.back()}};
  ObjectReader read{fields};
  PytorchEntry entry{{.suite = std::string{parts->at(1)}, .name = std::string{parts->at(0)}},
                     read.positive_integer("issue"),
                     read.text("url", 2000),
                     read.platforms("platforms")};
  if (read.error()) return fail(Errc::invalid, "{}: {}", quote(key), read.error()->detail);
  if (const auto number = entry.issue ? std::nullopt : groups<1>(last_number, entry.url))
    entry.issue = parse_integer(number->front());
  return entry;
}

// Its tests split a key at white space, and look only at the class. Older ones want it to be in __main__.
std::optional<std::string> key_for(const Test& test, Match match) {
  static const RE2 name{R"(^[^\s\pZ\pC]+$)"};
  static const RE2 word{R"(^[\pL\pN_]+$)"};
  if (match == Match::pytorch) return fmt::format("{} ({})", test.name, test.suite);
  if (!finds(name, test.name) || !finds(word, class_of(test.suite))) return std::nullopt;
  return fmt::format("{} ({}{})", test.name, main_module, class_of(test.suite));
}

// To its tests, a job that runs with one of these switches is on Linux too, and may run the slow tests.
bool would_reach_exception(std::string_view platform, const Listing& listing) {
  const auto is_excepted = [&](const char* other) { return !listing.covers(other); };
  return is_among(platform, {"linux", "slow"}) &&
         std::ranges::any_of(std::array{"asan", "dynamo", "inductor", "rocm", "slow", "xpu"}, is_excepted);
}

// Empty for all. Nullopt where PyTorch knows none of them, which it would take for all.
std::optional<Platforms> platforms_for(const Listing& listing, std::set<std::string>& unknown) {
  auto platforms = listing.platforms();
  if (platforms.empty() && listing.except_platforms().empty()) return platforms;
  if (platforms.empty()) {
    for (const auto platform : pytorch_platforms) {
      if (listing.covers(std::string{platform}) && !would_reach_exception(platform, listing))
        platforms.emplace(platform);
    }
  }
  std::ranges::copy_if(platforms, std::inserter(unknown, unknown.end()), std::not_fn(is_pytorch_platform));
  std::erase_if(platforms, std::not_fn(is_pytorch_platform));
  return platforms.empty() ? std::nullopt : std::optional{platforms};
}

}  // namespace

Result<std::vector<PytorchEntry>> parse_pytorch_list(std::string_view text) {
  const auto object = parse_object(text);
  if (!object) return fail(object.error());
  std::vector<PytorchEntry> entries;
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& item : object->items()) {
    auto entry = parse_entry(item.key(), item.value());
    if (!entry) return fail(entry.error());
    if (!seen.emplace(entry->test.suite, entry->test.name).second)
      return fail(Errc::invalid, "{} is in the list twice", quote(item.key()));
    entries.push_back(std::move(*entry));
  }
  return entries;
}

PytorchList pytorch_list(const ClientList& list, bool local, const Links& links) {
  std::map<std::string, PytorchEntry> entries;
  std::set<std::string> unknown;
  std::vector<std::string> nameless;
  std::vector<std::string> narrowed;
  for (const auto& entry : list.entries) {
    const auto& listing = entry.listing;
    const auto platforms = platforms_for(listing, unknown);
    if (!platforms) continue;
    if (!platforms->empty() && !platforms->contains("linux") && listing.covers("linux"))
      narrowed.push_back(listing.test.name);
    auto tests = listing.match == Match::pytorch ? std::vector{listing.test} : entry.tests;
    std::ranges::copy_if(entry.former_names, std::back_inserter(tests),
                         [&](const Test& test) { return key_for(test, listing.match).has_value(); });
    for (const auto& test : tests) {
      const auto key = key_for(test, listing.match);
      if (!key) nameless.push_back(test.name);
      if (!key) continue;
      const auto url = listing.issue_url.empty() ? links.quarantine(listing.id) : listing.issue_url;
      auto& all =
          entries.try_emplace(*key, PytorchEntry{test, listing.number(), url, *platforms}).first->second.platforms;
      all.empty() || platforms->empty() ? all.clear() : all.insert(platforms->begin(), platforms->end());
    }
  }

  auto out = nlohmann::json::object();
  for (const auto& [key, entry] : entries)
    out[key] = local ? nlohmann::json::array({entry.url, entry.platforms})
                     : nlohmann::json::array({std::to_string(entry.issue.value_or(0)), entry.url, entry.platforms});
  PytorchList result{dump_as_published(out), list.warnings};
  if (!unknown.empty())
    result.warnings.push_back("Left out, as PyTorch would skip their tests everywhere: the platforms " +
                              join(unknown, ", "));
  if (!nameless.empty())
    result.warnings.push_back(fmt::format("Left out, as PyTorch cannot name them: {}, such as {}",
                                          count_of(std::ssize(nameless), "test"), quote(nameless.front())));
  if (!narrowed.empty())
    result.warnings.push_back(
        fmt::format("Left out on linux, which to PyTorch includes what they except: {}, such as {}",
                    count_of(std::ssize(narrowed), "entry", "entries"), quote(narrowed.front())));
  return result;
}

std::string jobs_json(const std::vector<JobIssue>& issues) {
  auto out = nlohmann::json::object();
  for (const auto& issue : issues) {
    const auto [workflow, platform, rest] = issue.parts();
    out.emplace(issue.job, nlohmann::json::array(
                               {issue.author, std::to_string(issue.number), issue.url, workflow, platform, rest}));
  }
  return dump_as_published(out);
}

}  // namespace deflake::wire
