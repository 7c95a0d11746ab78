#pragma once

#include <limits>
#include <map>

#include "util/error.hpp"
#include "util/names.hpp"
#include "util/text.hpp"
#include "util/time.hpp"

namespace deflake {

// Named values as they arrive in a query or at the top of a native report.
using Parameters = std::map<std::string, std::string, std::less<>>;

// Reads typed values and remembers the first mistake, so that a caller reads all it needs and then checks once.
// An empty value is an absent one, because that is what an unset CI variable expands to.
class ParameterReader {
 public:
  static constexpr std::int64_t no_maximum = std::numeric_limits<std::int64_t>::max();

  explicit ParameterReader(const Parameters& parameters) : parameters_{parameters} {}

  std::string text(std::string_view name, std::size_t max_size = 500);
  std::string platform(std::string_view name);
  std::string commit(std::string_view name);
  bool flag(std::string_view name) { return yes_or_no(name).value_or(false); }
  std::optional<bool> yes_or_no(std::string_view name);
  std::optional<std::int64_t> integer(std::string_view name, std::int64_t minimum, std::int64_t maximum = no_maximum);
  template <class AnyId>
  std::optional<AnyId> id(std::string_view name) {
    const auto number = integer(name, 1);
    return number ? std::optional{AnyId{*number}} : std::nullopt;
  }
  std::optional<TimePoint> time(std::string_view name);
  // A list's version, bare or quoted as in its ETag.
  std::optional<std::int64_t> version(std::string_view name);
  // One of the enum's words.
  template <class Enum>
  std::optional<Enum> word(std::string_view name) {
    const auto given = to_lower(text(name));
    const auto value = from_name<Enum>(given);
    if (!given.empty() && !value) reject(name, "one of " + join(names_of(Enum{}), ", "));
    return value;
  }
  // Issue numbers: "12,34", "#12 #34" or "SHOP-12". Those with another key than `own_key` are left out.
  std::vector<std::int64_t> issues(std::string_view name, std::string_view own_key = "");

  // Records that the value of `name` is wrong. `expected` completes "NAME must be".
  void reject(std::string_view name, std::string_view expected);

  const std::optional<Error>& error() const { return error_; }

 private:
  std::string_view raw(std::string_view name) const;

  const Parameters& parameters_;
  std::optional<Error> error_;
};

}  // namespace deflake
