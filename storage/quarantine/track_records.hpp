#pragma once

#include "storage/database.hpp"

namespace deflake::storage {

std::optional<TrackRecord> find_track_record(Transaction& db, const std::string& platform, const Tracked& subject);

// Those of the tests from `first` to `last`, in order.
std::vector<TrackRecord> load_track_records(Transaction& db, const std::string& platform, TestId first, TestId last);

std::vector<TrackRecord> track_records_of(Transaction& db, const Tracked& subject);
// On one platform, or with "" on all.
TrackRecords find_track_records(Transaction& db, const std::string& platform, std::span<const Tracked> subjects);

void save_track_records(Transaction& db, std::span<const TrackRecord> records);
inline void save_track_record(Transaction& db, const TrackRecord& record) { save_track_records(db, {&record, 1}); }
void delete_track_record(Transaction& db, const TrackRecord& record);

// Drops the records of tests that have no quarantine, open or closed, and have not failed since `time`.
void drop_idle_track_records(Transaction& db, TimePoint time);

}  // namespace deflake::storage
