#pragma once

#include <array>
#include <string_view>

namespace deflake::reports {

// XML first, then JSON, then logs.
enum class Format { junit, trx, nunit, xunit, testng, native, ctrf, go, tap, pytest, unittest, totals };
constexpr auto names_of(Format /*unused*/) {
  return std::to_array<std::string_view>(
      {"junit", "trx", "nunit", "xunit", "testng", "native", "ctrf", "go", "tap", "pytest", "unittest", "totals"});
}

}  // namespace deflake::reports
