#pragma once

#include <random>

#include "detectors/causes/bench.hpp"
#include "util/digest.hpp"

namespace deflake::detectors {

// How much likelier these counts are if the two fail at different rates than if at one. Where the rates are the same,
// it ever reaches K with a chance of about 1/K at most, however often one looks.
double odds_of_a_difference(const Counts& one, const Counts& other);

// Keeps the books of a bench, and tells an effect from luck.
class Lab {
 public:
  Lab(Bench& its_bench, std::uint32_t seed) : bench{its_bench}, random{seed} {}

  Trial run(const Conditions& conditions);
  // Whether one more trial has this outcome.
  bool shows(const Conditions& conditions, Outcome wanted);
  // Whether one of so many has.
  bool shows_within(const Conditions& conditions, Outcome wanted, std::int64_t trials);

  // Whether `tried` has the outcome more often than `control`. Only new trials of `tried` count, since a lucky one is
  // why it was chosen. They alternate with the control's, so that nothing which changes over time can pass for it.
  bool confirms(const Conditions& tried, const Conditions& control, Outcome wanted);

  struct Record {
    std::string outcomes;  // F and P, in order.
    std::string message;   // Of its first failure.

    Counts counts() const;
    // It did one thing at first, and has done the other at least so often since.
    bool has_flipped(std::size_t since) const;
  };
  const Record& record_of(const Conditions& conditions);
  Counts counts_of(const Conditions& conditions) { return record_of(conditions).counts(); }
  void forget() { records_.clear(); }

  bool is_stopped() const { return stopped_; }

  Bench& bench;
  std::mt19937 random;

 private:
  std::map<Digest, Record> records_;
  bool stopped_ = false;
};

// The share of these trials that had the outcome.
double share_of(Outcome outcome, const Counts& counts);

}  // namespace deflake::detectors
