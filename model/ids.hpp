#pragma once

#include <compare>
#include <cstdint>

#include <fmt/format.h>

namespace deflake {

// A number of one kind, which the compiler keeps apart from every other kind. 0 stands for none.
template <class Kind>
struct Id {
  constexpr Id() = default;
  constexpr explicit Id(std::int64_t number) : value{number} {}
  static constexpr Id highest() { return Id{INT64_MAX}; }

  constexpr explicit operator bool() const { return value != 0; }
  constexpr Id next() const { return Id{value + 1}; }
  constexpr Id& operator++() { return *this = next(); }
  friend constexpr bool operator==(Id, Id) = default;
  friend constexpr auto operator<=>(Id, Id) = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it.

  std::int64_t value = 0;
};

using ProjectId = Id<struct ProjectKind>;
using TokenId = Id<struct TokenKind>;

// Counters within a project, from 1, in order of arrival.
using TestId = Id<struct TestKind>;
using TestSetId = Id<struct TestSetKind>;
using CommitId = Id<struct CommitKind>;
using RunId = Id<struct RunKind>;
using QuarantineId = Id<struct QuarantineKind>;
using DecisionId = Id<struct DecisionKind>;
using IncidentId = Id<struct IncidentKind>;

// The hash of a signature's text.
using SignatureId = Id<struct SignatureKind>;

// In JSON and in text, an id is its number.
template <class Json, class Kind>
void to_json(Json& out, Id<Kind> id) {
  out = id.value;
}

template <class Json, class Kind>
void from_json(const Json& in, Id<Kind>& id) {
  in.get_to(id.value);
}

}  // namespace deflake

template <class Kind>
struct fmt::formatter<deflake::Id<Kind>> : formatter<std::int64_t> {
  auto format(deflake::Id<Kind> id, format_context& out) const {
    return formatter<std::int64_t>::format(id.value, out);
  }
};
