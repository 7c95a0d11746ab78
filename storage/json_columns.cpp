#include "storage/json_columns.hpp"

#include <nlohmann/json.hpp>

#include "model/quarantine/decision.hpp"
#include "model/quarantine/listing.hpp"
#include "model/quarantine/quarantine.hpp"
#include "model/runs/counts.hpp"
#include "model/runs/mismatch.hpp"
#include "model/runs/test.hpp"
#include "util/json.hpp"
#include "util/names.hpp"

using nlohmann::json;

template <>
struct nlohmann::adl_serializer<deflake::TimePoint> {
  static void to_json(json& out, deflake::TimePoint time) { out = time.time_since_epoch().count(); }
  static void from_json(const json& in, deflake::TimePoint& time) {
    time = deflake::TimePoint{deflake::Duration{in.get<std::int64_t>()}};
  }
};

template <>
struct nlohmann::adl_serializer<deflake::Fact> {
  static void to_json(json& out, const deflake::Fact& fact) {
    std::visit([&](const auto& value) { out = value; }, fact);
  }
  static void from_json(const json& in, deflake::Fact& fact) {
    if (in.is_number_integer()) {
      fact = in.get<std::int64_t>();
    } else if (in.is_number()) {
      fact = in.get<double>();
    } else if (in.is_string()) {
      fact = in.get<std::string>();
    } else if (!in.empty() && in.front().is_number()) {
      fact = in.get<std::vector<std::int64_t>>();
    } else {
      fact = in.get<std::vector<std::string>>();
    }
  }
};

namespace deflake {
namespace {

template <class T>
void put_optional(json& out, const char* key, const std::optional<T>& value) {
  if (value) out[key] = *value;
}

template <class T>
void get_optional(const json& in, const char* key, std::optional<T>& value) {
  value = in.contains(key) ? std::optional{in.at(key).get<T>()} : std::nullopt;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ReleaseMark, last_commit, time)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, passed, failed, skipped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FileTotals, file, counts, errors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Test, id, suite, name, file, selector)

static void to_json(json& out, const ManualListing& manual) {
  out = {{"platforms", manual.platforms}, {"except", manual.except}};
  put_optional(out, "until", manual.until);
}

static void from_json(const json& in, ManualListing& manual) {
  in.at("platforms").get_to(manual.platforms);
  in.at("except").get_to(manual.except);
  get_optional(in, "until", manual.until);
}

static void to_json(json& out, const Listing& listing) {
  out = {{"id", listing.id},         {"match", name_of(listing.match)},
         {"test", listing.test},     {"earned", listing.automatic},
         {"reason", listing.reason}, {"since", listing.since}};
  out["origin"] = name_of(listing.origin);
  put_optional(out, "manual", listing.manual);
  put_optional(out, "issue", listing.issue);
  if (!listing.issue_url.empty()) out["issue_url"] = listing.issue_url;
}

static void from_json(const json& in, Listing& listing) {
  in.at("id").get_to(listing.id);
  listing.match = from_name<Match>(in.at("match").get<std::string>()).value();
  listing.origin = from_name<Origin>(in.at("origin").get<std::string>()).value();
  in.at("test").get_to(listing.test);
  in.at("earned").get_to(listing.automatic);
  in.at("reason").get_to(listing.reason);
  in.at("since").get_to(listing.since);
  get_optional(in, "manual", listing.manual);
  get_optional(in, "issue", listing.issue);
  listing.issue_url = in.value("issue_url", "");
}

static void to_json(json& out, const Hold& hold) {
  out = {{"cause", name_of(hold.cause)}, {"reason", hold.reason}, {"evidence", hold.evidence}, {"since", hold.since}};
}

static void from_json(const json& in, Hold& hold) {
  hold.cause = from_name<HoldCause>(in.at("cause").get<std::string>()).value();
  in.at("reason").get_to(hold.reason);
  in.at("evidence").get_to(hold.evidence);
  in.at("since").get_to(hold.since);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Quarantine, listing, signatures, releases, rejections, held, ignored_on,
                                                from_settings, imported_as)

static void to_json(json& out, const Mismatch& mismatch) {
  out = {{"non_finite", mismatch.non_finite}};
  put_optional(out, "absolute", mismatch.absolute);
  put_optional(out, "relative", mismatch.relative);
  put_optional(out, "allowed_absolute", mismatch.allowed_absolute);
  put_optional(out, "allowed_relative", mismatch.allowed_relative);
}

static void from_json(const json& in, Mismatch& mismatch) {
  in.at("non_finite").get_to(mismatch.non_finite);
  get_optional(in, "absolute", mismatch.absolute);
  get_optional(in, "relative", mismatch.relative);
  get_optional(in, "allowed_absolute", mismatch.allowed_absolute);
  get_optional(in, "allowed_relative", mismatch.allowed_relative);
}

namespace storage {

template <class T>
std::string to_json_column(const T& value) {
  return json_text(json(value));
}

template <class T>
void from_json_column(const std::string& text, T& value) {
  json::parse(text).get_to(value);
}

#define DEFLAKE_JSON_COLUMN(...)                           \
  template std::string to_json_column(const __VA_ARGS__&); \
  template void from_json_column(const std::string&, __VA_ARGS__&)

DEFLAKE_JSON_COLUMN(std::vector<std::string>);
DEFLAKE_JSON_COLUMN(std::vector<std::int64_t>);
DEFLAKE_JSON_COLUMN(std::set<SignatureId>);
DEFLAKE_JSON_COLUMN(std::set<std::string>);
DEFLAKE_JSON_COLUMN(Mismatch);
DEFLAKE_JSON_COLUMN(Quarantine);
DEFLAKE_JSON_COLUMN(std::vector<FileTotals>);
DEFLAKE_JSON_COLUMN(Evidence);
DEFLAKE_JSON_COLUMN(Listing);

}  // namespace storage
}  // namespace deflake
