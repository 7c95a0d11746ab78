#pragma once

#include "service/service.hpp"

namespace deflake::api {

// Counts since the server started, for Prometheus. Any thread may add to them.
class Metrics {
 public:
  // `method` and `route` come from the route table, so that no client can make up labels.
  void count_request(std::string_view method, std::string_view route, int status, std::chrono::duration<double> took);

  // In the text exposition format, with what the database says now.
  std::string text(const service::Service& service, TimePoint now) const;

  std::atomic<std::int64_t> results = 0;
  std::atomic<std::int64_t> storage_errors = 0;
  std::atomic<std::int64_t> connections = 0;
  std::atomic<std::int64_t> bytes_in_flight = 0;
  std::atomic<std::int64_t> leader = 0;

 private:
  static constexpr std::array bounds{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0, 60.0};

  struct Requests {
    std::map<int, std::int64_t> by_status;
    std::array<std::int64_t, bounds.size()> within{};
    std::int64_t count = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::pair<std::string_view, std::string_view>, Requests> requests_;
};

}  // namespace deflake::api
