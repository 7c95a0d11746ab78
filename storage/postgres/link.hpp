#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>

#include <libpq-fe.h>

namespace deflake::storage {

using PgResult = std::unique_ptr<PGresult, decltype(&PQclear)>;

// A libpq connection in pipeline mode: statements are queued, and their results awaited together. No wait outlasts
// the database: after a silence it asks whether the server still answers at all. Throws StorageError.
class Link {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Link(std::string url);

  PGconn* handle() const { return handle_.get(); }

  // Takes what a PQsend… function returned.
  void queued(int status);
  // Waits for all that is queued, and gives the last result. Throws the first error.
  PgResult finish(Clock::time_point deadline = Clock::time_point::max());
  void finish_if_long();
  void run_script(const std::string& sql);

  bool in_transaction() const noexcept;
  bool is_lost() const noexcept { return lost_; }
  // Whether an idle connection has not been closed from the other side.
  bool is_alive() noexcept;
  // The last warning that the server sent, which is then forgotten.
  std::string take_warning();

 private:
  PgResult next_result(Clock::time_point deadline);
  void await_socket(bool to_write, Clock::time_point deadline);
  bool server_answers() const;
  [[noreturn]] void lose(const std::string& why);

  std::string url_;
  std::string warning_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
  std::size_t queued_ = 0;
  bool lost_ = false;
};

}  // namespace deflake::storage
