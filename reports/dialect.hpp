#pragma once

#include <string_view>

#include "reports/format.hpp"
#include "reports/xml.hpp"

namespace deflake::reports {

struct JunitFile;

// What it means when a file names a test again.
enum class Repeats {
  other_tests,        // The producer lets different tests share a name, and hides its retries or marks them.
  attempts_in_place,  // A retry within one suite element or one session; elsewhere, perhaps another configuration.
  attempts,
};

// What we know of one producer of reports. dialect.cpp has the table.
struct Dialect {
  std::string_view producer;
  Format format;
  Repeats repeats;
  // Completes a warning that a name both passed and failed, and that the file cannot tell whether it is one test.
  std::string_view advice;
  // For JUnit XML: whether a file is this producer's, and what to correct in the plain reading of its test cases.
  bool (*recognises)(XmlNode root, XmlNode first_suite) = nullptr;
  void (*review)(JunitFile& file) = nullptr;
};

const Dialect& dialect_of(Format format);
const Dialect& junit_dialect_of(XmlNode root);

}  // namespace deflake::reports
