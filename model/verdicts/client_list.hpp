#pragma once

#include "model/flakes/flake_profile.hpp"
#include "model/projects/settings.hpp"
#include "model/quarantine/listing.hpp"

namespace deflake {

// The disable list of one platform, with what a CI job needs to obey it and to judge without the server.
struct ClientList {
  struct Entry {
    Listing listing;
    FlakeProfile flake;
    std::vector<Test> tests;                // Its own test, or the known tests that its pattern matches.
    bool spares_some = false;               // It would match more, but the settings protect those.
    std::map<TestId, FlakeProfile> flakes;  // For a pattern that goes by them, those of its tests that have any.
    std::vector<Test> former_names;         // Its own test's, which older branches still use.

    bool is_for(const Test& test) const;
  };

  std::int64_t version = 0;
  std::int64_t signature_version = 0;
  Settings settings;
  std::int64_t usual_tests = 0;  // Of the job and shard that asked.
  std::vector<Entry> entries;
  std::vector<std::string> warnings;
  bool stale = false;  // As for a DisableList. A `usual_tests` of 0 then means that it is unknown.

  std::string folder;  // The job's, once it is narrowed to that.

  // Leaves the tests in this folder and below it, where a script may start their runner.
  void narrow_to(const std::string& its_folder);
  // Those of the job's own folder, each once, less those whose entries `fixes` lifts.
  std::vector<Test> tests(const std::vector<std::int64_t>& fixes) const;
  // The same, under their former names too.
  std::vector<Test> tests_to_skip(const std::vector<std::int64_t>& fixes) const;
};

}  // namespace deflake
