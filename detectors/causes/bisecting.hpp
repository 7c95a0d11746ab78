#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace deflake::detectors {

// How likely each commit is to have brought a flake. Commit 0 is the good end, and the last the bad one. Neither is
// taken on trust, nor is the rate known, and the test may have failed now and then before.
class Bisection {
 public:
  explicit Bisection(std::size_t commits);

  void add(std::size_t commit, bool failed);
  // It lacks the test, which therefore cannot fail there.
  void rule_out(std::size_t commit);
  // It cannot be tested.
  void skip(std::size_t commit) { skipped_[commit] = true; }

  // Where a trial teaches most for its time. Going to another commit costs so many trials. Nullopt where none is left.
  std::optional<std::size_t> next(std::size_t current, double cost_of_moving) const;

  // The likeliest of the stretches within which skipped commits keep trials from telling more. One that starts at 0
  // means that it was flaky at the good end already.
  struct Verdict {
    std::size_t first = 0;
    std::size_t last = 0;
    double confidence = 0;
  };
  Verdict verdict() const;

 private:
  struct Rates {
    double after;
    double before;
    std::vector<double> chances;  // Of these rates with each commit as the first bad one.
  };
  void normalise();
  std::vector<double> information() const;

  std::vector<Rates> rates_;
  std::vector<bool> skipped_;
};

}  // namespace deflake::detectors
