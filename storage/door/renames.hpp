#pragma once

#include "model/door/vetting.hpp"
#include "storage/database.hpp"

// The renames that hold within a change, until it reaches trunk.
namespace deflake::storage {

void insert_renames(Transaction& db, RunId run, const FormerNames& renames);
FormerNames renames_of_run(Transaction& db, RunId run);

// The new names of all of them.
TestSet renamed_in_changes(Transaction& db);
// The newest trusted run that has this test as renamed, and what it was there.
std::optional<std::pair<RunId, TestId>> newest_rename(Transaction& db, TestId test);
void delete_renames(Transaction& db, const TestSet& tests);

}  // namespace deflake::storage
