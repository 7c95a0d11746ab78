#pragma once

#include <string>
#include <utility>

#include <fmt/core.h>
#include <tl/expected.hpp>

namespace deflake {

enum class Errc {
  malformed,    // Broken syntax, a cut-off file or a bad parameter.
  unsupported,  // Whole, but not something that we read.
  invalid,      // Readable, but its content breaks a rule.
  too_large,
  not_found,
  conflict,
  unauthorised,  // No credentials that hold.
  forbidden,
  unavailable,  // Something that we depend on does not answer.
};

// An expected failure. `detail` is for the person who caused it: it names the field, or the file and line.
struct Error {
  Errc code;
  std::string detail;
};

template <class T>
using Result = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> fail(Errc code, fmt::format_string<Args...> format, Args&&... args) {
  return tl::unexpected{Error{code, fmt::format(format, std::forward<Args>(args)...)}};
}

inline tl::unexpected<Error> fail(Error error) { return tl::unexpected{std::move(error)}; }

}  // namespace deflake
