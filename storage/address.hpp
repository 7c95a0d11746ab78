#pragma once

#include <string>
#include <string_view>

// What --db may be: the URL of a PostgreSQL database, or else the path of an SQLite file.
namespace deflake::storage {

bool is_postgres_url(std::string_view address);

// Fit for a log: a URL loses its user, password and parameters.
std::string without_secrets(std::string_view address);

}  // namespace deflake::storage
