#include "wire/client_list.hpp"

#include "model/object_reader.hpp"
#include "model/projects/settings_json.hpp"
#include "util/names.hpp"
#include "wire/json.hpp"

namespace deflake::wire {
namespace {

nlohmann::json test_json(const Test& test) {
  return {{"id", test.id},     {"suite", test.suite},       {"name", test.name},
          {"file", test.file}, {"selector", test.selector}, {"folder", test.folder}};
}

Test test_from(const nlohmann::json& in) {
  return {in.at("id"), in.at("suite"), in.at("name"), in.at("file"), in.at("selector"), in.value("folder", "")};
}

SignatureId signature_from(const nlohmann::json& digits) {
  return SignatureId{static_cast<std::int64_t>(std::stoull(digits.get<std::string>(), nullptr, 16))};
}

nlohmann::json known_json(const std::vector<Particulars>& all) {
  auto out = nlohmann::json::array();
  for (const auto& known : all) {
    out.push_back({{"wording", hex(known.wording)},
                   {"statement", known.statement},
                   {"values", known.values},
                   {"failures", known.failures}});
  }
  return out;
}

Particulars known_from(const nlohmann::json& in) {
  Particulars known{
      .wording = signature_from(in.at("wording")), .statement = in.at("statement"), .failures = in.at("failures")};
  in.at("values").get_to(known.values);
  return known;
}

nlohmann::json flake_json(const FlakeProfile& flake) {
  auto signatures = nlohmann::json::array();
  for (const auto id : flake.signatures) signatures.push_back(hex(id));
  const auto worst = flake.worst.value_or(Mismatch{});
  return {{"signatures", signatures},
          {"failed_retries", flake.failed_retries},
          {"recoveries", flake.recoveries},
          {"worst_absolute", worst.absolute ? nlohmann::json(*worst.absolute) : nlohmann::json{}},
          {"non_finite", worst.non_finite},
          {"known", known_json(flake.known)},
          {"has_flaked_here", flake.has_flaked_here}};
}

FlakeProfile flake_from(const nlohmann::json& in) {
  FlakeProfile flake{.failed_retries = in.at("failed_retries"), .recoveries = in.at("recoveries")};
  for (const auto& digits : in.at("signatures")) flake.signatures.insert(signature_from(digits));
  for (const auto& known : in.value("known", nlohmann::json::array())) flake.known.push_back(known_from(known));
  flake.has_flaked_here = in.value("has_flaked_here", false);
  flake.worst = Mismatch{.non_finite = in.at("non_finite")};
  if (const auto& absolute = in.at("worst_absolute"); absolute.is_number())
    flake.worst->absolute = absolute.get<double>();
  return flake;
}

nlohmann::json entry_json(const ClientList::Entry& entry, const std::string& platform) {
  const auto& listing = entry.listing;
  const auto terms = listing.terms_on(platform);
  nlohmann::json out{{"id", listing.id},
                     {"number", listing.number()},
                     {"match", name_of(listing.match)},
                     {"test", test_json(listing.test)},
                     {"by_hand", listing.manual && listing.manual->covers(platform)},
                     {"until", terms.until ? nlohmann::json(format_time(*terms.until)) : nlohmann::json{}},
                     {"excuses", name_of(listing.excuses_on(platform))},
                     {"reason", terms.reason},
                     {"flake", flake_json(entry.flake)},
                     {"tests", nlohmann::json::array()},
                     {"progress", nullptr}};
  if (!listing.issue_name().key.empty()) out["issue_url"] = listing.issue_url;
  // That part outlasts `until`.
  if (out["by_hand"] == true && listing.automatic.contains(platform)) out["also_automatic"] = true;
  for (const auto& test : entry.tests) {
    auto& item = out["tests"].emplace_back(test_json(test));
    if (entry.flakes.contains(test.id)) item["flake"] = flake_json(entry.flakes.at(test.id));
  }
  for (const auto& test : entry.former_names) out["former_names"].push_back(test_json(test));
  for (const auto& progress : listing.progress.value_or(std::vector<Progress>{})) {
    if (progress.platform != platform) continue;
    out["progress"] = {{"passes", progress.passes},
                       {"passes_needed", progress.passes_needed},
                       {"isolated_passes_count", progress.isolated_passes_count}};
  }
  return out;
}

ClientList::Entry entry_from(const nlohmann::json& in, const std::string& platform) {
  ClientList::Entry entry{.flake = flake_from(in.at("flake"))};
  auto& listing = entry.listing;
  listing.id = in.at("id");
  listing.issue = in.at("number").get<std::int64_t>();
  listing.issue_url = in.value("issue_url", "");
  listing.match = from_name<Match>(in.at("match").get<std::string>()).value_or(Match::exact);
  listing.test = test_from(in.at("test"));
  listing.reason = in.at("reason");
  if (in.at("by_hand").get<bool>()) {
    listing.manual = {.until =
                          in.at("until").is_string() ? parse_time(in.at("until").get<std::string>()) : std::nullopt};
  }
  if (!listing.manual || in.value("also_automatic", false)) listing.automatic = {platform};
  const auto excuses = from_name<Excuses>(in.value("excuses", "every_failure")).value_or(Excuses::known_flakes);
  listing.only_flakes = excuses == Excuses::known_flakes;
  if (excuses == Excuses::every_failure_until_it_flakes) listing.origin = Origin::imported;
  for (const auto& item : in.at("tests")) {
    const auto& test = entry.tests.emplace_back(test_from(item));
    if (item.contains("flake")) entry.flakes[test.id] = flake_from(item.at("flake"));
  }
  for (const auto& item : in.value("former_names", nlohmann::json::array()))
    entry.former_names.push_back(test_from(item));
  if (const auto& progress = in.at("progress"); progress.is_object()) {
    listing.progress = {{.platform = platform,
                         .passes = progress.at("passes"),
                         .passes_needed = progress.at("passes_needed"),
                         .isolated_passes_count = progress.at("isolated_passes_count")}};
  }
  return entry;
}

}  // namespace

std::string client_list_json(const ClientList& list, const std::string& platform) {
  nlohmann::json out{{"version", list.version},           {"signature_version", list.signature_version},
                     {"usual_tests", list.usual_tests},   {"settings", settings_to_json(list.settings)},
                     {"warnings", list.warnings},         {"stale", list.stale},
                     {"entries", nlohmann::json::array()}};
  out["settings"].erase("secret_patterns");  // A fork may read this, and a pattern may spell its secret out.
  for (const auto& entry : list.entries) out["entries"].push_back(entry_json(entry, platform));
  return json_text(out) + "\n";
}

std::optional<ClientList> parse_client_list(std::string_view text, const std::string& platform) {
  const auto in = parse_object(text);
  if (!in) return std::nullopt;
  try {
    ClientList list{in->at("version"), in->at("signature_version"), {}, in->at("usual_tests")};
    list.stale = in->value("stale", false);
    // One at a time, since a newer server has settings that we do not know.
    for (const auto& setting : in->at("settings").items()) {
      list.settings = apply_settings(list.settings, {{setting.key(), setting.value()}}).value_or(list.settings);
    }
    for (const auto& entry : in->at("entries")) list.entries.push_back(entry_from(entry, platform));
    return list;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace deflake::wire
