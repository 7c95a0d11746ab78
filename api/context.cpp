#include "api/context.hpp"

namespace deflake::api {

constexpr std::int64_t default_limit = 100;
constexpr std::int64_t max_limit = 1000;

std::int64_t Context::id() const { return parse_integer(path.at("id")).value(); }

// A larger limit is no mistake: `next` leads to the rest.
std::int64_t read_limit(ParameterReader& read) {
  if (read.flag(for_export)) return most_exported + 1;
  return std::min(read.integer("limit", 1).value_or(default_limit), max_limit);
}

PageRequest read_page(ParameterReader& read) {
  const auto cursor = read.text("cursor");
  const auto after = parse_integer(cursor);
  if (!cursor.empty() && !after) read.reject("cursor", "the 'next' of the previous page");
  return {after, read_limit(read)};
}

// PostgreSQL's errors name its hosts and roles, which are not for whoever asks.
std::string storage_failure(const service::Service& service, const service::DatabaseError& error) {
  if (service.database.engine().is_shared())
    return "The database is unreachable or has failed; the server's log has the cause. Send the request again later";
  return fmt::format("The database failed ({}). Send the request again later", error.what());
}

}  // namespace deflake::api
