#pragma once

#include "model/door/vetting.hpp"
#include "util/error.hpp"

// The field `vetting` of a native report, both ways.
namespace deflake {

std::string vetting_json(const Vetting& vetting);
Result<Vetting> parse_vetting(std::string_view text);

}  // namespace deflake
