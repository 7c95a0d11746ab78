#pragma once

#include "model/limits.hpp"
#include "service/quarantine/last_known.hpp"
#include "storage/database.hpp"

namespace deflake::service {

using storage::Transaction;

// What the config file says of a project's tracker and code host, for others than the bot.
struct ForgeFacts {
  std::string issues_url;  // An issue's page is this and its number.
  bool has_statuses = false;

  std::string issue_key() const { return issue_key_in(issues_url); }
};

// What every use case works with. Any number of threads may share it.
// A use case returns what its caller did wrong, and throws storage::StorageError when the database fails.
struct Service {
  storage::Database& database;
  Limits limits;
  // From the config file, by project; "" is for all the others. What is set through the API overrides them.
  std::map<std::string, Settings> settings;
  std::string admin_token_digest;  // Of the token that the server was started with, if any.

  // Each project with the name of a tracker or destination that it has.
  std::vector<std::pair<std::string, std::string>> channels;

  std::map<std::string, ForgeFacts> forges;  // By project.

  // These two only where the database is shared.
  std::unique_ptr<LastKnown> last_known;
  TimePoint started;

  // Held by the one reader that may wait to bring a list up to date, since then.
  mutable std::timed_mutex upkeep_mutex;
  mutable std::atomic<std::chrono::steady_clock::time_point> upkeep_since;

  Settings configured_settings(const std::string& project) const;
  ForgeFacts forge_of(const std::string& project) const {
    return forges.contains(project) ? forges.at(project) : ForgeFacts{};
  }
};

// Who asks, about which project, and when by the wall clock.
struct Call {
  std::string project;
  Actor actor;
  TimePoint now;
};

// Decisions that rules make are logged under this name.
inline const Actor rules{"deflake", true};

Result<void> check_project_name(const std::string& name);

// Make `db` a transaction of the call's project, with its settings.
Result<void> open_existing(Transaction& db, const Service& service, const Call& call);

enum class Missing { refuse, create };

// The same for writing, after bringing the disable list up to date.
Result<void> open_to_write(Transaction& db, const Service& service, const Call& call, Missing missing);

bool has_expired_entries(Transaction& db, TimePoint now);

// Commits, and tells whoever keeps the list for an outage.
void commit_project(Transaction& db, const Service& service, std::int64_t earlier_list_version);

// Ends what has expired on the list, and follows the settings. Returns why that was not possible, if it was not.
std::optional<std::string> bring_list_up_to_date(const Service& service, const Call& call,
                                                 Missing missing = Missing::refuse);

// With `up_to_date`, an entry whose time has come is ended first, where the database can be written.
template <class T, class Read>
Result<T> read_project(const Service& service, const Call& call, Read read, bool up_to_date = true) {
  {
    Transaction db{service.database, storage::Access::read};
    if (auto opened = open_existing(db, service, call); !opened) return fail(opened.error());
    if (!up_to_date || !has_expired_entries(db, call.now)) return read(db);
  }
  bring_list_up_to_date(service, call);
  return read_project<T>(service, call, read, false);
}

// Commits unless `write` returns an error.
template <class T, class Write>
Result<T> write_project(const Service& service, const Call& call, Missing missing, Write write,
                        storage::Access access = storage::Access::write) {
  Transaction db{service.database, access, call.project};
  if (auto opened = open_to_write(db, service, call, missing); !opened) return fail(opened.error());
  const auto list_version = db.project.list_version;
  Result<T> result = write(db);
  if (!result) return result;
  commit_project(db, service, list_version);
  return result;
}

}  // namespace deflake::service
