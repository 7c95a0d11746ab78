#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

std::set<SignatureId> stored_signatures(Transaction& db, const std::vector<SignatureId>& among);
void store_signatures(Transaction& db, const std::map<SignatureId, Signature>& signatures);

// The whole text of a failure. Only the newest few of a test and signature stay, so a new one may make another surplus.
struct NewSample {
  TestId test;
  SignatureId signature;
  Blob message;
  Blob trace;
};
using SurplusSamples = std::map<std::pair<SignatureId, RunId>, TestSet>;

NewSample pack_sample(const Failure& failure, std::string_view message, std::string_view trace);
SurplusSamples find_surplus_samples(Transaction& db, std::span<const NewSample> samples);
void store_samples(Transaction& db, RunId run, std::span<const NewSample> samples, const SurplusSamples& surplus);

std::optional<Sample> newest_sample(Transaction& db, TestId test, SignatureId signature);
std::map<RunId, Sample> samples_of(Transaction& db, TestId test, SignatureId signature);

}  // namespace deflake::storage
