#pragma once

#include "model/projects/settings.hpp"

namespace deflake::detectors {

// Whether a run is one of trunk's. An untrusted one never is, since anyone could claim to be trunk.
inline bool is_on_trunk(const Change& change, bool trusted, const Settings& settings) {
  return trusted && !change.pr && settings.is_trunk(change.branch);
}

}  // namespace deflake::detectors
