#pragma once

#include "client/checkout.hpp"

namespace deflake::client {

// Files that have appeared in the checkout since this was made, and that git neither tracks nor ignores.
class Leftovers {
 public:
  Leftovers() : before_{checkout_.untracked_files()} {}

  // None is deleted, since a person may have made it. They go to a folder within git's own, which a note names.
  // Returns whether there were any.
  bool put_aside();
  // Each, unless another of its name has come since.
  void put_back();

 private:
  Checkout checkout_;
  std::set<std::string> before_;
  fs::path shelf_;
  int times_ = 0;
  std::vector<std::pair<fs::path, fs::path>> moved_;  // From where, and to where.
};

}  // namespace deflake::client
