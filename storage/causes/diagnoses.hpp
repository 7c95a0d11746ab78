#pragma once

#include "model/causes/diagnosis.hpp"
#include "storage/database.hpp"

namespace deflake::storage {

// In place of the test's last one on that platform.
void save_diagnosis(Transaction& db, TestId test, const Diagnosis& diagnosis);
// The newest first, and one for each platform. They take in the tests that were merged into this one.
std::vector<Diagnosis> diagnoses_of(Transaction& db, TestId test);

struct StoredTrial {
  FixTrial trial;
  std::set<std::string> keys;  // Of the requests that it adds up.
};
std::optional<StoredTrial> find_trial(Transaction& db, TestId test, const std::string& platform,
                                      const std::string& commit);
// Only the newest few of a test and platform are kept.
void save_trial(Transaction& db, const StoredTrial& stored, TimePoint now);
void delete_trial(Transaction& db, const FixTrial& trial);
void delete_trials(Transaction& db, TestId test, const std::string& platform);

std::vector<FixTrial> trials_of(Transaction& db, TestId test);  // The newest first.
std::vector<FixTrial> proofs_on(Transaction& db, const std::string& platform);

}  // namespace deflake::storage
