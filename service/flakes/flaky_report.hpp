#pragma once

#include "model/flakes/flaky_test.hpp"
#include "model/page.hpp"
#include "service/service.hpp"

namespace deflake::service {

// The cursor of the page is for parse_flaky_cursor.
Result<Page<FlakyTest>> list_flaky(const Service& service, const Call& call, const FlakyQuery& query);
std::optional<FlakyTest> parse_flaky_cursor(const std::string& cursor);

}  // namespace deflake::service
