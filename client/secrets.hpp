#pragma once

#include "client/files.hpp"

// The job's own secrets, which a failing test may print, and which no shape would give away.
namespace deflake::client {

// The values of the variables that are named like secrets, and `token`. A plain word, a number or a path is none.
Words secrets_in(const std::map<std::string, std::string>& environment, const std::string& token);

// Replaces each secret, however its report spells it. A file that hides one in an archive is unpacked. A value that
// is part of a test's name stays, since the test would otherwise become another.
std::vector<File> without_secrets(std::vector<File> files, const Words& secrets, const Parameters& run);

}  // namespace deflake::client
