#include "api/wire/requests.hpp"

#include <array>

#include "api/wire/object_reader.hpp"
#include "model/text.hpp"

namespace deflake::wire {

Result<DisableRequest> parse_disable_request(std::string_view body, const Limits& limits) {
  constexpr auto fields = std::to_array<std::string_view>({"suite", "name", "platforms", "reason", "until", "issue"});
  const auto object = parse_object(body);
  if (!object) return fail(object.error());
  ObjectReader read{*object, fields};
  DisableRequest request{
      .test = {.suite = read.text("suite", limits.name_bytes), .name = read.text("name", limits.name_bytes)},
      .platforms = read.platforms("platforms"),
      .reason = read.text("reason", 2000),
      .until = read.time("until"),
      .issue = read.positive_integer("issue")};
  if (trim(request.test.name).empty()) read.reject("name", "the name of the test to disable");
  if (read.error()) return fail(*read.error());
  return request;
}

}  // namespace deflake::wire
