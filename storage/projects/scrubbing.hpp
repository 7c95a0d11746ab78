#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

// A walk through all that a project has stored of what tests printed, and of what quotes that.
class Scrubber {
 public:
  // Returns whether it changed the text.
  using Redact = std::function<bool(std::string&)>;

  explicit Scrubber(Redact redact) : redact_{std::move(redact)} {}

  // Rewrites the next few rows, and returns whether there may be more. Each step needs a write transaction of its own.
  bool step(Transaction& db);
  std::int64_t changed() const { return changed_; }

 private:
  Redact redact_;
  std::size_t table_ = 0;
  std::vector<Value> after_;  // The key of the last row that it has seen.
  std::int64_t changed_ = 0;
};

}  // namespace deflake::storage
