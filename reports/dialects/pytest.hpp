#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What pytest's XML and its console output have in common.
namespace deflake::reports {

// Interrupted, an internal error, a usage error.
inline std::vector<std::int64_t> pytest_abort_codes() { return {2, 3, 4}; }

// "tests/test_a.py" as the XML's classname spells it: "tests.test_a".
std::string dotted_module(std::string_view path);

// A node id, as in "tests/test_a.py::TestB::test_c[d]", in the XML's terms.
struct PytestName {
  std::string_view file;
  std::string suite;
  std::string_view name;
};
PytestName split_node_id(std::string_view node_id);

// "test_x[cpu-104-300]" read as the 104th of 300 repeats of "test_x[cpu]". Real parameters can look just the same, so
// this holds only where something declares the count.
struct Repeat {
  std::string name;
  std::int64_t index = 0;
  std::int64_t count = 0;
};
std::optional<Repeat> split_repeat(std::string_view name);

}  // namespace deflake::reports
