#include "detectors/runs/infrastructure.hpp"

#include <string>
#include <string_view>

#include "tests/support/facts.hpp"

namespace deflake::tables::infrastructure_test {
namespace {

using namespace detectors;

std::string match(std::string_view message, std::string_view trace = "", const Settings& settings = defaults) {
  return InfrastructureMatcher{settings}.match(message, trace);
}

TEST_CASE("the default infrastructure patterns know a failing machine by its errors") {
  check_rows({
      {"there are four",
       show_each(default_infrastructure_patterns(), ", ", [](const auto& pattern) { return pattern.name; }),
       "disk full, lost GPU, DNS, out of memory"},
      {"Python's full disk", match("OSError: [Errno 28] No space left on device"), "disk full"},
      {"Node's", match("Error: ENOSPC, write"), "disk full"},
      {"Windows'", match("There is not enough space on the disk."), "disk full"},
      {"no device", match("RuntimeError: No CUDA GPUs are available"), "lost GPU"},
      {"bad device memory", match("CUDA error: uncorrectable ECC error encountered"), "lost GPU"},
      {"curl's lookup", match("Could not resolve host: example.com"), "DNS"},
      {"Go's", match("dial tcp: lookup db on 192.0.2.1:53: no such host"), "DNS"},
      {"Java's memory", match("java.lang.OutOfMemoryError: Java heap space"), "out of memory"},
      {"Python's", match("MemoryError"), "out of memory"},
      {"a name that only holds that word", match("SharedMemoryError"), ""},
      {"a refused connection may be the test's fault", match("Connection refused"), ""},
      {"the trace is searched too", match("Failed", "what(): std::bad_alloc"), "out of memory"},
      {"the first pattern wins", match("out of memory", "disk quota exceeded"), "disk full"},
  });
}

const Settings own{.infrastructure_patterns = {{"compiler", "internal compiler error", true}, {"cache", "^cache: "}}};

TEST_CASE("a project's infrastructure patterns come before the default ones") {
  check_rows({
      {"its own", match("g++: internal compiler error", "", own), "compiler"},
      {"both kinds match", match("cache: out of memory", "", own), "cache"},
      {"only a default one", match("out of memory", "", own), "out of memory"},
      {"which may be turned off", match("out of memory", "", {.default_infrastructure_patterns = false}), ""},
  });
}

TEST_CASE("an infrastructure pattern excuses only if the project says so") {
  check_rows<bool>({
      {"it does", is_excused_infrastructure("compiler", own), true},
      {"it does not", is_excused_infrastructure("cache", own), false},
      {"a default pattern", is_excused_infrastructure("disk full", own), false},
      {"no pattern", is_excused_infrastructure("", own), false},
  });
}

}  // namespace
}  // namespace deflake::tables::infrastructure_test
