#include "storage/json_columns.hpp"

#include <nlohmann/json.hpp>

#include "model/causes/diagnosis.hpp"
#include "model/causes/recipe.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/runs/counts.hpp"
#include "model/runs/failure.hpp"
#include "storage/rows.hpp"
#include "util/json.hpp"

namespace deflake::storage {
namespace {

using nlohmann::json;

// The names below are the format on disk, and never change. Each calls `use` with a name and its field. An absent
// value is left out, and a field that is missing keeps its default.
template <class T, class Stored>
concept Like = std::is_same_v<std::remove_const_t<T>, Stored>;

constexpr auto issue_name = "issue";

void with_stored_fields(Like<ReleaseMark> auto& mark, auto use) {
  use("last_commit", mark.last_commit);
  use("time", mark.time);
}

void with_stored_fields(Like<Counts> auto& counts, auto use) {
  use("passed", counts.passed);
  use("failed", counts.failed);
  use("skipped", counts.skipped);
}

void with_stored_fields(Like<FileTotals> auto& totals, auto use) {
  use("file", totals.file);
  use("counts", totals.counts);
  use("errors", totals.errors);
}

void with_stored_fields(Like<Test> auto& test, auto use) {
  use("id", test.id);
  use("suite", test.suite);
  use("name", test.name);
  use("file", test.file);
  use("selector", test.selector);
  if (std::is_same_v<decltype(test), Test&> || !test.folder.empty()) use("folder", test.folder);
}

// Its tests are in an order, which is stored apart.
void with_stored_fields(Like<Worker> auto& worker, auto use) { use("seeds", worker.seeds); }

void with_stored_fields(Like<Recipe> auto& recipe, auto use) {
  use("command", recipe.command);
  use("runner", recipe.runner);
  use("reports", recipe.reports);
  use("folder", recipe.folder);
  use("seeds", recipe.seeds);
  use("workers", recipe.workers);
}

void with_stored_fields(Like<Conditions> auto& conditions, auto use) {
  use("whole", conditions.whole);
  use("after", conditions.after);
  use("seeds", conditions.seeds);
  use("time_zone", conditions.time_zone);
  use("date", conditions.date);
  use("load", conditions.load);
}

void with_stored_fields(Like<Diagnosis> auto& diagnosis, auto use) {
  use("id", diagnosis.id);
  use("time", diagnosis.time);
  use("platform", diagnosis.platform);
  use("commit", diagnosis.commit);
  use("cause", diagnosis.cause);
  use("tests", diagnosis.tests);
  use("reproducer", diagnosis.reproducer);
  use("reproduced", diagnosis.reproduced);
  use("control", diagnosis.control);
  use("message", diagnosis.message);
  use("leaves_files", diagnosis.leaves_files);
  use("is_its_flake", diagnosis.is_its_flake);
  use("finished", diagnosis.finished);
  use("launches", diagnosis.launches);
  use("summary", diagnosis.summary);
  use("not_tried", diagnosis.not_tried);
  use("reproduce", diagnosis.reproduce);
}

void with_stored_fields(Like<ManualListing> auto& manual, auto use) {
  use("platforms", manual.platforms);
  use("except", manual.except);
  use("until", manual.until);
}

void with_stored_fields(Like<Terms> auto& terms, auto use) {
  use("reason", terms.reason);
  use("until", terms.until);
  use("only_flakes", terms.only_flakes);
}

void with_stored_fields(Like<Listing> auto& listing, auto use) {
  use("id", listing.id);
  use("match", listing.match);
  use("test", listing.test);
  use("origin", listing.origin);
  use("manual", listing.manual);
  use("earned", listing.automatic);
  use(issue_name, listing.issue);
  if (std::is_same_v<decltype(listing), Listing&> || !listing.issue_url.empty()) use("issue_url", listing.issue_url);
  use("reason", listing.reason);
  use("since", listing.since);
  if (std::is_same_v<decltype(listing), Listing&> || listing.only_flakes) use("only_flakes", listing.only_flakes);
  if (std::is_same_v<decltype(listing), Listing&> || !listing.own_terms.empty()) use("own_terms", listing.own_terms);
  if (std::is_same_v<decltype(listing), Listing&> || !listing.own_reasons.empty())
    use("own_reasons", listing.own_reasons);
}

void with_stored_fields(Like<Hold> auto& hold, auto use) {
  use("cause", hold.cause);
  use("reason", hold.reason);
  use("evidence", hold.evidence);
  use("since", hold.since);
}

void with_stored_fields(Like<Quarantine> auto& quarantine, auto use) {
  use("listing", quarantine.listing);
  use("signatures", quarantine.signatures);
  use("releases", quarantine.releases);
  use("rejections", quarantine.rejections);
  use("held", quarantine.held);
  use("ignored_on", quarantine.ignored_on);
  use("from_settings", quarantine.from_settings);
  use("imported_as", quarantine.imported_as);
}

void with_stored_fields(Like<Mismatch> auto& mismatch, auto use) {
  use("absolute", mismatch.absolute);
  use("relative", mismatch.relative);
  use("allowed_absolute", mismatch.allowed_absolute);
  use("allowed_relative", mismatch.allowed_relative);
  use("non_finite", mismatch.non_finite);
  if (std::is_same_v<decltype(mismatch), Mismatch&> || mismatch.library != Library::unknown) {
    use("library", mismatch.library);
    use("needs_absolute", mismatch.needs_absolute);
  }
  use("share", mismatch.share);
}

void with_stored_fields(Like<ProofNote> auto& note, auto use) {
  use("proof", note.proof);
  use("held", note.held);
  use("reason", note.reason);
  use("remedy", note.remedy);
}

void with_stored_fields(Like<Particulars> auto& particulars, auto use) {
  use("signature", particulars.signature);
  use("wording", particulars.wording);
  use("statement", particulars.statement);
  use("values", particulars.values);
}

template <class T>
concept Records = std::is_same_v<T, std::vector<FileTotals>> || std::is_same_v<T, std::vector<Particulars>> ||
    std::is_same_v<T, std::vector<ProofNote>> || std::is_same_v<T, std::vector<Worker>> ||
    std::is_same_v<T, std::vector<Test>>;

template <class T>
concept Map = requires {
  typename T::mapped_type;
};

template <class T>
json stored(const T& value) {
  auto out = Map<T> ? json::object() : json{};
  if constexpr (is_optional<T>) {
    if (value) out = stored(*value);
  } else if constexpr (std::is_enum_v<T>) {
    out = name_of(value);
  } else if constexpr (std::is_same_v<T, TimePoint>) {
    out = value.time_since_epoch().count();
  } else if constexpr (std::is_same_v<T, Fact>) {
    std::visit([&](const auto& fact) { out = fact; }, value);
  } else if constexpr (std::is_same_v<T, Seeds>) {
    for (const auto& [kind, seed] : value) out[std::string{name_of(kind)}] = seed;
  } else if constexpr (Map<T>) {
    for (const auto& [key, item] : value) out[key] = stored(item);
  } else if constexpr (Records<T>) {
    out = json::array();
    for (const auto& item : value) out.push_back(stored(item));
  } else if constexpr (std::is_aggregate_v<T>) {
    with_stored_fields(value, [&](const char* name, const auto& field) {
      if (auto member = stored(field); !member.is_null()) out[name] = std::move(member);
    });
  } else {
    out = value;
  }
  return out;
}

Fact stored_fact(const json& in) {
  if (in.is_number_integer()) return in.get<std::int64_t>();
  if (in.is_number()) return in.get<double>();
  if (in.is_string()) return in.get<std::string>();
  if (!in.empty() && in.front().is_number()) return in.get<std::vector<std::int64_t>>();
  return in.get<std::vector<std::string>>();
}

template <class T>
void load_stored(const json& in, T& value) {
  if constexpr (is_optional<T>) {
    load_stored(in, value.emplace());
  } else if constexpr (std::is_enum_v<T>) {
    value = from_name<T>(in.get<std::string>()).value();
  } else if constexpr (std::is_same_v<T, TimePoint>) {
    value = TimePoint{Duration{in.get<std::int64_t>()}};
  } else if constexpr (std::is_same_v<T, Fact>) {
    value = stored_fact(in);
  } else if constexpr (std::is_same_v<T, Seeds>) {
    for (const auto& seed : in.items()) value[from_name<SeedKind>(seed.key()).value()] = seed.value();
  } else if constexpr (Map<T>) {
    for (const auto& [key, item] : in.get_ref<const json::object_t&>()) load_stored(item, value[key]);
  } else if constexpr (Records<T>) {
    for (const auto& item : in) load_stored(item, value.emplace_back());
  } else if constexpr (std::is_aggregate_v<T>) {
    with_stored_fields(value, [&](const char* name, auto& field) {
      if (const auto member = in.find(name); member != in.end()) load_stored(*member, field);
    });
  } else {
    in.get_to(value);
  }
}

bool change_strings(json& value, const std::function<bool(std::string&)>& change) {
  if (value.is_string()) return change(value.get_ref<std::string&>());
  bool changed = false;
  for (auto member = value.begin(); value.is_structured() && member != value.end(); ++member) {
    const bool is_a_name =
        value.is_object() && is_among(member.key(), {"test", "match", "origin", "cause", "proof", "platforms", "except",
                                                     "earned", "tests", "after", "load", "platform"});
    if (!is_a_name) changed |= change_strings(*member, change);
  }
  return changed;
}

}  // namespace

std::string stored_issue(std::int64_t number) { return fmt::format("\"{}\":{},", issue_name, number); }

template <class T>
std::string to_json_column(const T& value) {
  return json_text(stored(value));
}

// Neighbouring rows mostly have the same text, which is then parsed once.
template <class T>
void from_json_column(std::string_view text, T& value) {
  thread_local std::optional<std::pair<std::string, T>> last;
  if (last && last->first == text) {
    value = last->second;
    return;
  }
  load_stored(json::parse(text), value = {});
  if constexpr (!std::is_same_v<T, Quarantine> && !std::is_same_v<T, Listing>) last.emplace(text, value);
}

bool change_strings_in(std::string& text, const std::function<bool(std::string&)>& change) {
  auto value = json::parse(text, nullptr, false);
  if (value.is_discarded()) return change(text);
  if (!change_strings(value, change)) return false;
  text = json_text(value);
  return true;
}

#define DEFLAKE_JSON_COLUMN(...)                           \
  template std::string to_json_column(const __VA_ARGS__&); \
  template void from_json_column(std::string_view, __VA_ARGS__&)

DEFLAKE_JSON_COLUMN(std::vector<std::string>);
DEFLAKE_JSON_COLUMN(std::vector<std::int64_t>);
DEFLAKE_JSON_COLUMN(std::set<SignatureId>);
DEFLAKE_JSON_COLUMN(std::set<std::string>);
DEFLAKE_JSON_COLUMN(std::string);
DEFLAKE_JSON_COLUMN(Mismatch);
DEFLAKE_JSON_COLUMN(Quarantine);
DEFLAKE_JSON_COLUMN(std::vector<FileTotals>);
DEFLAKE_JSON_COLUMN(std::vector<ProofNote>);
DEFLAKE_JSON_COLUMN(std::vector<Particulars>);
DEFLAKE_JSON_COLUMN(Evidence);
DEFLAKE_JSON_COLUMN(Listing);
DEFLAKE_JSON_COLUMN(Recipe);
DEFLAKE_JSON_COLUMN(Diagnosis);

}  // namespace deflake::storage
