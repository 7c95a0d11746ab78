#pragma once

#include "runners/runner.hpp"

namespace deflake::runners::catch2 {

// Turns what Catch2's XML reporter wrote into a native report. Its JUnit XML would show a [!shouldfail] that passed as
// passed, and cannot tell a section from a slash in a name. `order` is the value of --order, if that was given.
std::string native_report_of(const std::string& xml, std::string_view order, Account& account);

}  // namespace deflake::runners::catch2
