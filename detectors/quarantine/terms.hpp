#pragma once

#include "model/quarantine/listing.hpp"

// Each platform of an entry keeps the terms on which it was listed. "" as a platform means all of them.
namespace deflake::detectors {

// What a person asked for on a platform that they have listed.
Terms terms_given(const Listing& listing, const std::string& platform);

// Lists the platform by hand, and leaves the terms of the others as they are.
void list_on_terms(Listing& listing, const std::string& platform, const Terms& terms);

// After platforms have left: forgets their terms, and makes the usual ones those of a platform that remains.
void tidy_terms(Listing& listing);

// Ends what was listed until now. Returns the platforms that a person's part has lost, each with its `until`.
std::map<std::string, TimePoint> end_expired_terms(Listing& listing, TimePoint now);

}  // namespace deflake::detectors
