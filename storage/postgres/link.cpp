#include "storage/postgres/link.hpp"

#include <utility>

#include <poll.h>

#include "storage/postgres/connection.hpp"
#include "util/text.hpp"

namespace deflake::storage {
namespace {

constexpr std::size_t most_queued = 1000;
constexpr int silence_ms = 2000;

using Settings = std::vector<std::pair<const char*, const char*>>;

// `call` is PQconnectdbParams or PQpingParams. The URL overrides the settings before it, and those after override it.
template <class Call>
auto with_settings(const Settings& settings, Call call) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : settings) {
    keywords.push_back(keyword);
    values.push_back(value);
  }
  keywords.push_back(nullptr);
  values.push_back(nullptr);
  return call(keywords.data(), values.data(), 1);
}

std::string on_one_line(const char* message) {
  const auto line = join(split(message == nullptr ? "" : message, "\n"), " ");
  if (line.empty()) return "the connection was lost";
  // Before the connection is set up, the server writes in its own encoding.
  return is_valid_utf8(line) ? line : quote(line);
}

std::string message_of(const PGresult* result) {
  const auto* const primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  return on_one_line(primary != nullptr ? primary : PQresultErrorMessage(result));
}

std::string_view state_of(const PGresult* result) {
  const auto* const state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  return state == nullptr ? "" : state;
}

void note_warning(void* warning, const PGresult* notice) {
  const auto* const severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
  if (severity != nullptr && std::string_view{severity} == "WARNING")
    *static_cast<std::string*>(warning) = message_of(notice);
}

// libpq's own complaint may quote the URL, password and all.
void check_url(const std::string& url) {
  auto* const options = PQconninfoParse(url.c_str(), nullptr);
  if (options == nullptr) {
    throw StorageError{
        "the URL is malformed or has an unknown parameter. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with special characters percent-encoded"};
  }
  bool split_password = false;
  for (const auto* option = options; option->keyword != nullptr; ++option) {
    split_password |= option->val != nullptr && is_among(option->keyword, {"host", "port", "dbname"}) &&
                      std::string_view{option->val}.find('@', 1) != std::string_view::npos;
  }
  PQconninfoFree(options);
  if (split_password) throw StorageError{"the URL's password has a special character: write @ as %40, and / as %2F"};
}

}  // namespace

Link::Link(std::string url) : url_{std::move(url)} {
  check_url(url_);
  handle_.reset(with_settings({{"connect_timeout", "5"},
                               {"target_session_attrs", "read-write"},
                               {"fallback_application_name", "deflake"},
                               {"keepalives_idle", "5"},
                               {"keepalives_interval", "2"},
                               {"keepalives_count", "5"},
                               {"tcp_user_timeout", "15000"},
                               {"dbname", url_.c_str()},
                               {"client_encoding", "UTF8"}},
                              PQconnectdbParams));
  if (PQstatus(handle()) != CONNECTION_OK || PQsetnonblocking(handle(), 1) != 0 || PQenterPipelineMode(handle()) == 0)
    lose(on_one_line(PQerrorMessage(handle())));
  PQsetNoticeReceiver(handle(), note_warning, &warning_);
}

void Link::lose(const std::string& why) {
  lost_ = true;
  throw StorageError{why};
}

void Link::queued(int status) {
  if (status == 0 || lost_) lose(on_one_line(PQerrorMessage(handle())));
  ++queued_;
}

void Link::finish_if_long() {
  if (queued_ >= most_queued) finish();
}

bool Link::server_answers() const {
  return with_settings({{"dbname", url_.c_str()},
                        {"host", PQhost(handle())},
                        {"hostaddr", PQhostaddr(handle())},
                        {"port", PQport(handle())},
                        {"connect_timeout", "3"}},
                       PQpingParams) != PQPING_NO_RESPONSE;
}

void Link::await_socket(bool to_write, Clock::time_point deadline) {
  pollfd socket{PQsocket(handle()), static_cast<short>(to_write ? POLLIN | POLLOUT : POLLIN)};
  if (socket.fd < 0) lose(on_one_line(PQerrorMessage(handle())));
  while (::poll(&socket, 1, silence_ms) == 0) {
    if (Clock::now() > deadline) lose("PostgreSQL did not answer in time; it may be waiting for a standby");
    if (!server_answers() && ::poll(&socket, 1, 0) == 0) lose("PostgreSQL has stopped answering");
  }
  if (PQconsumeInput(handle()) == 0) lose(on_one_line(PQerrorMessage(handle())));
}

PgResult Link::next_result(Clock::time_point deadline) {
  for (;;) {
    const int unsent = PQflush(handle());
    if (unsent < 0 || lost_) lose(on_one_line(PQerrorMessage(handle())));
    if (PQisBusy(handle()) == 0) break;
    await_socket(unsent > 0, deadline);
  }
  PgResult result{PQgetResult(handle()), PQclear};
  // A primary that has become a standby refuses to write, and the new one needs a new connection.
  constexpr std::string_view read_only = "25006";
  const auto state = result ? state_of(result.get()) : "";
  if (PQstatus(handle()) != CONNECTION_OK || state == read_only || state.starts_with("57P"))
    lose(result ? message_of(result.get()) : on_one_line(PQerrorMessage(handle())));
  return result;
}

PgResult Link::finish(Clock::time_point deadline) {
  PgResult last{nullptr, PQclear};
  if (std::exchange(queued_, 0) == 0) return last;
  ++work_done.round_trips;
  if (PQpipelineSync(handle()) == 0) lose(on_one_line(PQerrorMessage(handle())));
  PgResult error{nullptr, PQclear};
  // Each statement's result is followed by a null one.
  for (bool ended = false;;) {
    auto result = next_result(deadline);
    if (std::exchange(ended, !result) && ended) lose("PostgreSQL's answers are out of step");
    if (!result) continue;
    const auto status = PQresultStatus(result.get());
    if (status == PGRES_PIPELINE_SYNC) break;
    (status == PGRES_FATAL_ERROR && !error ? error : last) = std::move(result);
  }
  constexpr std::string_view lock_not_available = "55P03";
  if (error && state_of(error.get()) == lock_not_available) throw LockTimeout{message_of(error.get())};
  if (error) throw StorageError{message_of(error.get())};
  return last;
}

// Only the simple protocol takes several statements at once, and it has no pipeline.
void Link::run_script(const std::string& sql) {
  finish();
  if (PQexitPipelineMode(handle()) == 0 || PQsendQuery(handle(), sql.c_str()) == 0)
    lose(on_one_line(PQerrorMessage(handle())));
  std::string error;
  while (const auto result = next_result(Clock::time_point::max())) {
    if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR && error.empty()) error = message_of(result.get());
  }
  if (PQenterPipelineMode(handle()) == 0) lose(on_one_line(PQerrorMessage(handle())));
  if (!error.empty()) throw StorageError{error};
}

bool Link::in_transaction() const noexcept {
  return !lost_ && (queued_ > 0 || PQtransactionStatus(handle()) != PQTRANS_IDLE);
}

// Nothing comes on an idle connection but its end, or rarely a changed setting.
bool Link::is_alive() noexcept {
  pollfd socket{PQsocket(handle()), POLLIN};
  return !lost_ && socket.fd >= 0 && ::poll(&socket, 1, 0) == 0;
}

std::string Link::take_warning() { return std::exchange(warning_, ""); }

}  // namespace deflake::storage
