#include "server/dispatcher.hpp"

#include <algorithm>
#include <thread>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <spdlog/spdlog.h>

#include "server/memory_budget.hpp"

namespace deflake::server {
namespace {

constexpr std::size_t small_body_limit = std::size_t{1} << 20;
constexpr std::size_t memory_for_uploads = std::size_t{1536} << 20;
// The body, its parsed form and the results are in memory at once.
constexpr std::size_t memory_per_body_byte = 6;

std::size_t threads_per_pool() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

}  // namespace

api::Response out_of_room(const std::exception& error) {
  spdlog::error("{}", error.what());
  return api::problem(503, fmt::format("The server is short of disk or memory ({}). Nothing was stored", error.what()));
}

struct Dispatcher::State {
  State(const service::Service& served, std::filesystem::path folder)
      : service{served}, spool_folder{std::move(folder)} {}

  const service::Service& service;
  std::filesystem::path spool_folder;
  MemoryBudget budget{memory_for_uploads};
  boost::asio::thread_pool readers{threads_per_pool()};
  boost::asio::thread_pool writers{threads_per_pool()};
};

Dispatcher::Dispatcher(const service::Service& service, std::filesystem::path spool_folder)
    : state_{std::make_unique<State>(service, std::move(spool_folder))} {}

Dispatcher::~Dispatcher() {
  state_->readers.join();
  state_->writers.join();
}

Spool Dispatcher::new_spool() const { return Spool{state_->spool_folder}; }

std::size_t Dispatcher::body_limit(const api::Route& route) const {
  return route.takes_report ? state_->service.limits.upload_bytes : small_body_limit;
}

api::Response Dispatcher::run(Job& job) {
  try {
    auto body = decode(std::move(job.body), job.encoding, body_limit(*job.route));
    if (!body) return api::problem(body.error());
    std::optional<MemoryBudget::Share> share;
    if (job.route->takes_report) share.emplace(state_->budget, body->size() * memory_per_body_byte);
    job.request.body = body->take();
    job.request.now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
    return api::handle(*job.route, job.request, state_->service);
  } catch (const std::exception& error) {
    return out_of_room(error);
  }
}

void Dispatcher::submit(Job job, std::function<void(api::Response)> done) {
  auto& pool = job.route->writes() ? state_->writers : state_->readers;
  boost::asio::post(pool, [this, job = std::move(job), done = std::move(done)]() mutable { done(run(job)); });
}

}  // namespace deflake::server
