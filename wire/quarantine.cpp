#include "wire/writer.hpp"

namespace deflake::wire {
namespace {

// Null stands for the platforms that the others do not name.
Json terms_json(const Listing& listing) {
  auto all = Json::array();
  if (listing.own_terms.empty() && listing.own_reasons.empty()) return all;
  const auto add = [&](const std::string& platform, const Terms& terms, Excuses excuses) {
    all.push_back({{"platform", or_null(platform)},
                   {"reason", terms.reason},
                   {"until", or_null(terms.until)},
                   {"excuses", name_of(excuses)}});
  };
  auto named = listing.platforms();
  for (const auto& own : listing.own_terms) named.insert(own.first);
  for (const auto& platform : named) add(platform, listing.terms_on(platform), listing.excuses_on(platform));
  if (listing.manual && listing.manual->platforms.empty()) {
    auto usual = listing;
    usual.own_terms.clear();
    add("", usual.usual_terms(), usual.excuses_on(""));
  }
  return all;
}

}  // namespace

Json Writer::operator()(const ImportResult& result) const {
  return {{"changed", result.changed},
          {"unchanged", result.unchanged},
          {"version", result.version},
          {"warnings", result.warnings}};
}

Json Writer::operator()(const Progress& progress) const {
  return {{"platform", progress.platform},
          {"passes", progress.passes},
          {"passes_needed", progress.passes_needed},
          {"days_left", or_null(progress.days_left)},
          {"isolated_passes_count", progress.isolated_passes_count},
          {"summary", progress.summary}};
}

Json Writer::operator()(const HeldQuarantine& held) const {
  auto json = joined({{"id", held.id}}, reference_to(held.test));
  auto& platforms = json["waiting"] = Json::array();
  for (const auto& [platform, hold] : held.platforms) {
    platforms.push_back({{"platform", platform},
                         {"why", name_of(hold.cause)},
                         {"reason", hold.reason},
                         {"since", format_time(hold.since)}});
  }
  return json;
}

Json Writer::operator()(const Listing& listing, const std::string& platform) const {
  const auto terms = listing.terms_on(platform);
  Fields json{23};
  json.add("id", listing.id)
      .add("match", name_of(listing.match))
      .add("test_id", or_null(listing.test.id))
      .add("suite", listing.test.suite)
      .add("name", listing.test.name)
      .add("folder", or_null(listing.test.folder))
      .add("file", or_null(listing.test.file))
      .add("open", listing.is_open())
      .add("platforms", listing.platforms())
      .add("except_platforms", listing.except_platforms())
      .add("origin", name_of(listing.origin))
      .add("excuses", name_of(listing.excuses_on(platform)))
      .add("issue", or_null(listing.issue))
      .add("issue_url", or_null(listing.issue_url))
      .add("issue_name", or_null(listing.issue ? listing.issue_name().text() : ""))
      .add("reason", terms.reason)
      .add("since", format_time(listing.since))
      .add("until", or_null(terms.until))
      .add("terms", platform.empty() ? terms_json(listing) : Json::array())
      .add("url", links_.quarantine(listing.id));
  if (listing.owners) json.add("owners", *listing.owners);
  if (listing.progress) json.add("progress", (*this)(*listing.progress)).add("overdue", listing.overdue);
  return json.take();
}

Json Writer::operator()(const DisableList& list) const {
  return Fields{5}
      .add("items", array_of(list.items, [&](const Listing& listing) { return (*this)(listing, list.platform); }))
      .add("next", nullptr)
      .add("version", list.version)
      .add("stale", list.stale)
      .add("warnings", list.warnings)
      .take();
}

Json Writer::operator()(const ListChange& change) const {
  return joined((*this)(change.listing), {{"decisions", (*this)(change.decisions)}, {"warnings", change.warnings}});
}

Json Writer::operator()(const Decision& decision) const {
  auto evidence = Json::object();
  for (const auto& fact : decision.evidence) {
    std::visit([&](const auto& value) { evidence[fact.first] = value; }, fact.second);
  }
  Json json{{"id", decision.id},
            {"time", format_time(decision.time)},
            {"action", name_of(decision.action)},
            {"quarantine", or_null(decision.quarantine)}};
  json.update(reference_to(decision.test));
  json.update({{"platform", or_null(decision.platform)},
               {"reason", decision.reason},
               {"until", or_null(evidence_in<std::string>(decision, "until"))},
               {"by", decision.by.name},
               {"run", or_null(decision.run)},
               {"evidence", evidence}});
  return json;
}

}  // namespace deflake::wire
