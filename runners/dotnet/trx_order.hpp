#pragma once

#include "runners/runner.hpp"

namespace deflake::runners::dotnet {

// An `amend_report`. VSTest writes its results in no order, and a replay needs the one in which they ran.
std::string in_order_of_starts(std::string trx, Account& account);

}  // namespace deflake::runners::dotnet
