#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <sys/types.h>

namespace deflake::bench {

using Clock = std::chrono::steady_clock;

template <class Work>
double seconds_for(Work work) {
  const auto began = Clock::now();
  work();
  return std::chrono::duration<double>{Clock::now() - began}.count();
}

// One connection that is kept alive. Any answer but 2xx or 304 throws.
class Client {
 public:
  explicit Client(int port);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  // The answer's body, until the next call.
  std::string_view call(std::string_view method, const std::string& target, std::string_view body = "",
                        std::string_view headers = "");

 private:
  void send(std::string_view bytes, int flags) const;

  int socket_;
  std::string input_;
};

// The real binary, on this database.
class Server {
 public:
  Server(const std::filesystem::path& binary, const std::string& database);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  std::int64_t peak_megabytes() const;

  int port = 0;

 private:
  pid_t process_ = 0;
};

}  // namespace deflake::bench
