#include "storage/runs/samples.hpp"

#include "storage/packing.hpp"

namespace deflake::storage {

constexpr std::int64_t samples_kept = 3;

void store_signatures(Transaction& db, const std::map<SignatureId, Signature>& signatures) {
  const auto row_of = [&](const auto& entry) {
    return values_of(entry.first, entry.second.version, entry.second.text, db.project.last_run);
  };
  db.insert_all("signatures", signatures, row_of, "ON CONFLICT DO NOTHING");
}

std::set<SignatureId> stored_signatures(Transaction& db, const std::vector<SignatureId>& among) {
  std::set<SignatureId> stored;
  db.query_in("SELECT id FROM signatures WHERE project = ?1 AND id IN", among, [&](Rows& rows) {
    SignatureId id;
    rows.read(id);
    stored.insert(id);
  });
  return stored;
}

NewSample pack_sample(const Failure& failure, std::string_view message, std::string_view trace) {
  return {failure.test, failure.signature, {pack_text(message)}, {pack_text(trace)}};
}

SurplusSamples find_surplus_samples(Transaction& db, std::span<const NewSample> samples) {
  std::map<std::pair<TestId, SignatureId>, std::set<RunId>> kept;
  TestSet tests;
  for (const auto& sample : samples) {
    kept[{sample.test, sample.signature}];
    tests.push_back(sample.test);
  }
  db.query_in("SELECT test, signature, run FROM samples WHERE project = ?1 AND test IN", as_set(std::move(tests)),
              [&](Rows& rows) {
                std::pair<TestId, SignatureId> key;
                RunId run;
                rows.read(key.first, key.second, run);
                if (const auto found = kept.find(key); found != kept.end()) found->second.insert(run);
              });
  SurplusSamples surplus;
  for (auto& [key, runs] : kept) {
    for (; std::ssize(runs) >= samples_kept; runs.erase(runs.begin()))
      surplus[{key.second, *runs.begin()}].push_back(key.first);
  }
  return surplus;
}

void store_samples(Transaction& db, RunId run, std::span<const NewSample> samples, const SurplusSamples& surplus) {
  // A flake that was stored without particulars has only its sample to show its statement.
  for (const auto& [key, tests] : surplus)
    db.execute_in(
        "DELETE FROM samples WHERE project = ?1 AND signature = ?2 AND run = ?3 AND (SELECT count(*) FROM failures f "
        "WHERE f.project = ?1 AND f.run = ?3 AND f.test = samples.test AND f.flakes + 0 > 0 AND f.particulars = '[]') "
        "= 0 AND test IN",
        tests, key.first, key.second);
  const auto row_of = [&](const NewSample& s) { return values_of(s.test, s.signature, run, s.message, s.trace); };
  db.insert_all("samples", samples, row_of, "ON CONFLICT DO NOTHING");
}

std::optional<Sample> newest_sample(Transaction& db, TestId test, SignatureId signature) {
  auto rows = db.query(
      "SELECT message, trace FROM samples WHERE project = ?1 AND test = ?2 AND signature = ?3 "
      "ORDER BY run DESC LIMIT 1",
      test, signature);
  if (!rows.next()) return std::nullopt;
  Blob message;
  Blob trace;
  rows.read(message, trace);
  return Sample{unpack_text(message.bytes), unpack_text(trace.bytes)};
}

std::map<RunId, Sample> samples_of(Transaction& db, TestId test, SignatureId signature) {
  std::map<RunId, Sample> samples;
  for (auto rows =
           db.query("SELECT run, message, trace FROM samples WHERE project = ?1 AND test = ?2 AND signature = ?3", test,
                    signature);
       rows.next();) {
    RunId run;
    Blob message;
    Blob trace;
    rows.read(run, message, trace);
    samples[run] = {unpack_text(message.bytes), unpack_text(trace.bytes)};
  }
  return samples;
}

}  // namespace deflake::storage
