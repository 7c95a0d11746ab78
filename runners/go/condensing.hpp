#pragma once

#include <istream>
#include <optional>
#include <string>

namespace deflake::runners::go {

// The output of `go test -json`, less what was printed by tests and packages that did not fail, which no reader uses.
// It reads the stream twice, and holds none of that. Nullopt where the stream is anything else.
std::optional<std::string> condensed_events(std::istream& stream);

}  // namespace deflake::runners::go
