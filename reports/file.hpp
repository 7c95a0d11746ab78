#pragma once

#include <optional>
#include <string>

#include "model/error.hpp"
#include "model/report.hpp"
#include "reports/dialect.hpp"
#include "reports/options.hpp"

namespace deflake::reports {

struct FileReport {
  Report report;
  const Dialect* dialect = nullptr;
};

// Reads one file that is no archive, telling its format by its content unless `format` is given.
// The error is Errc::unsupported for what is no report, and another for a report that is cut off or wrong.
Result<FileReport> read_file(std::string bytes, const ReadOptions& options, std::optional<Format> format = {});

}  // namespace deflake::reports
