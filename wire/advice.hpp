#pragma once

#include "model/verdicts/advice.hpp"
#include "wire/json.hpp"

namespace deflake::wire {

Json advice_json(const Advice& advice, const Links& links);

}  // namespace deflake::wire
