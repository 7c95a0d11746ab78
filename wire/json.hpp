#pragma once

#include <nlohmann/json.hpp>

#include "model/runs/counts.hpp"
#include "model/runs/failure.hpp"
#include "model/runs/test.hpp"
#include "util/json.hpp"
#include "wire/links.hpp"

namespace deflake::wire {

using Json = nlohmann::ordered_json;

inline std::string dump(const Json& json) { return json_text(json) + "\n"; }

inline Json or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }
inline Json or_null(const std::optional<TimePoint>& time) { return time ? Json(format_time(*time)) : Json{}; }
template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json{};
}
template <class Kind>
Json or_null(Id<Kind> id) {
  return id ? Json(id) : Json{};
}
// As text, because JavaScript cannot hold 64 bits in a number.
inline std::string hex(SignatureId id) { return fmt::format("{:016x}", static_cast<std::uint64_t>(id.value)); }

// An object with room for so many fields. One that outgrows its room copies all that it holds.
class Fields {
 public:
  explicit Fields(std::size_t room, Json first = Json::object()) : json_(std::move(first)) { fields().reserve(room); }

  Fields& add(const char* name, Json value) { return fields().emplace_back(name, std::move(value)), *this; }
  Json take() { return std::move(json_); }

 private:
  Json::object_t& fields() { return json_.get_ref<Json::object_t&>(); }

  Json json_;
};

inline Json reference_to(const Test& test) {
  return Fields{4}
      .add("test_id", or_null(test.id))
      .add("suite", test.suite)
      .add("name", test.name)
      .add("folder", or_null(test.folder))
      .take();
}

inline Json joined(Json first, const Json& second) {
  first.update(second);
  return first;
}

template <class Items, class Make>
Json array_of(const Items& items, Make make) {
  auto json = Json::array();
  for (const auto& item : items) json.push_back(make(item));
  return json;
}

inline Json attempts_json(const Attempts& attempts) {
  return array_of(attempts, [](char attempt) { return is_failure(attempt) ? "failed" : "passed"; });
}

inline Json counts_json(const Counts& counts) {
  return {{"passed", counts.passed}, {"failed", counts.failed}, {"skipped", counts.skipped}};
}

inline Json mismatch_json(const Mismatch& mismatch) {
  return {{"absolute", or_null(mismatch.absolute)},
          {"relative", or_null(mismatch.relative)},
          {"allowed_absolute", or_null(mismatch.allowed_absolute)},
          {"allowed_relative", or_null(mismatch.allowed_relative)},
          {"non_finite", mismatch.non_finite}};
}

inline Json tolerance_json(const Tolerance& tolerance) {
  return {{"atol", or_null(tolerance.atol)}, {"rtol", or_null(tolerance.rtol)}, {"non_finite", tolerance.non_finite}};
}

}  // namespace deflake::wire
