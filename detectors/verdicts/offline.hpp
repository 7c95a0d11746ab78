#pragma once

#include "model/runs/report.hpp"
#include "model/verdicts/client_list.hpp"
#include "model/verdicts/verdict.hpp"

namespace deflake::detectors {

// The verdict by the server's own rules, knowing only this run and the list. Without a list, pass an empty one.
// Nothing is stored, so its tests have no ids.
RunAnswer judge_offline(const Run& run, const Report& report, const ClientList& list);

}  // namespace deflake::detectors
