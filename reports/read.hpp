#pragma once

#include <string>

#include "model/error.hpp"
#include "model/report.hpp"
#include "reports/options.hpp"

namespace deflake::reports {

// Reads an upload's body, telling its format by its content.
Result<Report> read_upload(std::string body, const ReadOptions& options);

}  // namespace deflake::reports
