#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "util/error.hpp"

namespace deflake::reports {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

std::string gzip(std::string_view bytes);

Error upload_too_large(std::size_t limit);

// Undoes gzip or zlib piece by piece. Stops as soon as the result passes `limit`, however much more it would be.
class Inflater {
 public:
  Inflater(std::function<void(std::string_view)> sink, std::size_t limit);
  ~Inflater();

  // False once there is an error.
  bool feed(std::string_view bytes);
  std::optional<Error> finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace deflake::reports
