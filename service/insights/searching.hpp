#pragma once

#include "model/insights/search.hpp"
#include "model/page.hpp"
#include "service/service.hpp"

namespace deflake::service {

// The closest first. Those that only have its words are given where no other is found. Without text, all by their ids.
Result<Page<Test>> search_tests(const Service& service, const Call& call, const std::string& text,
                                const PageRequest& page);

Result<Page<Landmark>> find_landmarks(const Service& service, const Call& call, const std::string& text);

// The hash of the one commit that begins so. Else `start` itself.
std::string whole_hash(const Service& service, const Call& call, const std::string& start);

}  // namespace deflake::service
