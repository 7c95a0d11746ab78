#pragma once

#include "detectors/trackers/owner_news.hpp"
#include "service/service.hpp"

// Who is to hear of what. The bot's projects exist, so only the database can fail these.
namespace deflake::service {

// For each of them. One without an id, as a pattern is, goes by its own file and suite.
std::vector<Owners> owners_of_tests(const Service& service, const Call& call, const std::vector<Test>& tests);

// As it is stored, and not read.
OwnersFile owners_file(const Service& service, const Call& call);

// The open entries, each with those of its owners who were none by the earlier file, where it has any.
std::vector<Listing> entries_with_new_owners(const Service& service, const Call& call, const OwnersFile& earlier);

// Of the decisions between these two, with the last, and of what is overdue now.
detectors::WeeklyDigests weekly_digests(const Service& service, const Call& call, DecisionId after, DecisionId last);

}  // namespace deflake::service
