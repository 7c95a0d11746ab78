#pragma once

#include "model/runs/report.hpp"
#include "reports/options.hpp"

namespace deflake::reports {

// Reads an upload's body: one report, or many in multipart, zip or tar, any of them under gzip.
// Formats are told by content.
Result<Report> read_upload(std::string body, const ReadOptions& options);

}  // namespace deflake::reports
