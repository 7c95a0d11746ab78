#pragma once

#include "wire/json.hpp"

namespace deflake::api::pages {

// The marks of inline SVG charts, for the templates of the same names. Coordinates are percentages, so that a chart
// fills any width while its text keeps its size.

// A bar for each of `days`, or weeks, with the height of its `field`, which counts `noun`s.
wire::Json bar_chart(const wire::Json& days, const char* field, std::string_view noun);

// Small bars for a list of counts.
wire::Json spark_bars(const wire::Json& counts);

// A line through the durations of a grid's row. Null where it has none, and without points where it has one.
wire::Json duration_line(const wire::Json& cells);

// The observed and allowed differences of one platform, on a logarithmic scale that holds those of `all` platforms.
wire::Json mismatch_plot(const wire::Json& platform, const wire::Json& all);

}  // namespace deflake::api::pages
