#pragma once

#include <tuple>

#include "model/runs/report.hpp"

namespace deflake::reports {

using TestKey = std::tuple<std::string_view, std::string_view, std::string_view>;
inline TestKey key_of(const Execution& execution) { return {execution.name, execution.suite, execution.variant}; }

// The source of a retry that may be of any namesake.
constexpr std::uint32_t any_source = UINT32_MAX;

// A `source` for whatever `text` describes.
std::uint32_t source_of(std::string_view text);

// Namesakes are executions that share a name but come from different sources, and so may be different tests. Where one
// namesake never passed, the passes of the others must not make it look flaky: they stay in the counts only, and a
// warning that ends in `advice` says so.
void separate_namesakes(Report& report, std::string_view advice);

}  // namespace deflake::reports
