#pragma once

#include "model/runs/report.hpp"
#include "reports/format.hpp"
#include "reports/options.hpp"

namespace deflake::reports {

struct FileReport {
  Report report;
  const Format* format = nullptr;
  const Dialect* dialect = nullptr;
};

// Reads one file that is no archive, telling its format by its content unless `format` is given.
// The error is Errc::unsupported for what is no report, and another for a report that is cut off or wrong.
Result<FileReport> read_file(std::string bytes, const ReadOptions& options, const Format* format = nullptr);

}  // namespace deflake::reports
