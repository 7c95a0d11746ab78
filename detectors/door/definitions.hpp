#pragma once

#include "model/runs/test.hpp"

// Where a test stands in its source. Few reports say, so it is read from the text: by its name, and by indentation.
namespace deflake::detectors {

// A function, or a call with a title. It may be a helper.
struct Definition {
  std::string name;                 // In a title, * stands for what is filled in.
  std::vector<std::string> within;  // The classes, modules or groups around it.
  std::string body;  // With its decorators, and without its name, empty lines and the width of its indentation.
  bool is_title = false;
};

struct Outline {
  std::vector<Definition> definitions;
  std::string rest;  // The file's other lines, in the form of a body.
};

bool is_source(std::string_view path);
// Of a file in no language that is known, all is `rest`.
Outline outline_of(std::string_view path, std::string_view text);

// `path` is from the repository's root, and so is the test's folder. Where the report names no file, its name decides.
bool may_stand_in(const Test& test, const std::string& path);

struct Located {
  const Definition* definition = nullptr;
  std::string parameters;  // What tells apart the tests of one definition.
};
Located locate(const Test& test, const Outline& outline);

}  // namespace deflake::detectors
