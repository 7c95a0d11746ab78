#pragma once

#include "model/door/finding.hpp"
#include "wire/json.hpp"

// The door's part of a verdict, both ways. The readers throw Json::exception.
namespace deflake::wire {

Json findings_json(std::span<const DoorFinding> findings, const Links& links);
// A state that a newer server has, and we lack, reads as one that blocks or not as the server says.
std::vector<DoorFinding> findings_from(const Json& in);

Json leads_json(const Leads& leads);
Leads leads_from(const Json& in);

}  // namespace deflake::wire
