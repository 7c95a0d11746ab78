#pragma once

#include <cstdint>
#include <ostream>

#include "model/ids.hpp"

namespace deflake {

// 3_run is the run with that id.
constexpr RunId operator""_run(unsigned long long number) { return RunId{static_cast<std::int64_t>(number)}; }
constexpr TestId operator""_test(unsigned long long number) { return TestId{static_cast<std::int64_t>(number)}; }
constexpr CommitId operator""_commit(unsigned long long number) { return CommitId{static_cast<std::int64_t>(number)}; }
constexpr QuarantineId operator""_entry(unsigned long long number) {
  return QuarantineId{static_cast<std::int64_t>(number)};
}
constexpr SignatureId operator""_signature(unsigned long long number) {
  return SignatureId{static_cast<std::int64_t>(number)};
}

// For Catch's messages.
template <class Kind>
std::ostream& operator<<(std::ostream& out, Id<Kind> id) {
  return out << id.value;
}

}  // namespace deflake
