#pragma once

#include "client/setup/steps.hpp"

namespace deflake::client {

// The pipeline without what it does after this test command, for that may be a release: the rest of the command's
// script, and later steps. Lines up to the command keep their numbers.
Lines up_to_tests(const Lines& lines, const TestStep& step);

}  // namespace deflake::client
