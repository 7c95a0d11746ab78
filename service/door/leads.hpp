#pragma once

#include "service/runs/assessment.hpp"

namespace deflake::service {

Leads leads_of(Transaction& db, const Assessment& found);

}  // namespace deflake::service
