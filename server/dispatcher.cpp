#include "server/dispatcher.hpp"

#include <filesystem>
#include <thread>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <spdlog/spdlog.h>

#include "server/log.hpp"
#include "server/memory_budget.hpp"
#include "server/process.hpp"
#include "server/target.hpp"

namespace deflake::server {
namespace {

constexpr std::size_t small_body_limit = std::size_t{1} << 20;
constexpr std::size_t large_upload = std::size_t{8} << 20;
constexpr std::size_t worth_giving_back = std::size_t{128} << 20;

std::size_t threads_per_pool() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

}  // namespace

struct Dispatcher::State {
  api::Site& site;
  SpoolSpace spool_space;
  MemoryBudget budget;
  boost::asio::thread_pool readers{threads_per_pool()};
  boost::asio::thread_pool writers{2 * threads_per_pool()};  // They mostly wait for a commit, which they can share.
  boost::asio::thread_pool large_writers{threads_per_pool() / 2};
};

// Bodies spool beside the database, since the usual temporary folder may be memory.
Dispatcher::Dispatcher(api::Site& site, const Options& options)
    : state_{new State{site,
                       {std::filesystem::absolute(options.database).parent_path(), options.in_flight_bytes,
                        site.metrics.bytes_in_flight},
                       MemoryBudget{options.memory_bytes}}} {}

Dispatcher::~Dispatcher() {
  state_->readers.join();
  state_->writers.join();
  state_->large_writers.join();
}

Spool Dispatcher::new_spool() const { return Spool{state_->spool_space}; }

std::size_t Dispatcher::body_limit(const Job& job) const {
  return job.route->takes_report ? state_->site.limits_for(job.request.identity).upload_bytes : small_body_limit;
}

api::Response Dispatcher::out_of_room(const std::exception& error) const {
  if (dynamic_cast<const SpoolFull*>(&error) != nullptr) return api::problem(503, error.what());
  ++state_->site.metrics.storage_errors;
  spdlog::error("{}", error.what());
  return api::problem(503, fmt::format("The server is short of disk or memory ({}). Nothing was stored", error.what()));
}

api::Response Dispatcher::run(Job& job) {
  const LogScope scope{job.request.id};
  std::optional<MemoryBudget::Share> share;
  try {
    if (job.route->takes_report) {
      share.emplace(state_->budget).grow(job.body.size());
      job.request.reserve_memory = [&share](std::size_t bytes) { share->grow(bytes); };
    }
    job.request.body = job.body.take();
  } catch (const std::exception& error) {
    return out_of_room(error);
  }
  if (const auto read = job.route->is_page ? parse_form(job.request) : Result<void>{}; !read)
    return api::problem(read.error());
  auto response = api::handle(*job.route, job.request, state_->site);
  if (share && share->size() >= worth_giving_back) give_memory_back();
  return response;
}

void Dispatcher::decode_and_run(Job& job, Done done) {
  const LogScope scope{job.request.id};
  auto refusal = job.admitted ? std::nullopt : api::admit(*job.route, job.request, state_->site);
  try {
    auto body = decode(std::move(job.body), job.encoding, body_limit(job));
    if (body) job.body = std::move(*body);
    if (!body) refusal = api::problem(body.error());
  } catch (const std::exception& error) {
    refusal = out_of_room(error);
  }
  if (refusal) return done(std::move(refusal));
  if (job.body.size() < large_upload) return done(run(job));
  boost::asio::post(state_->large_writers, [this, &job, done = std::move(done)] { done(run(job)); });
}

void Dispatcher::admit(Job& job, Done done) {
  boost::asio::post(state_->readers, [this, &job, done = std::move(done)] {
    const LogScope scope{job.request.id};
    auto refusal = api::admit(*job.route, job.request, state_->site);
    job.admitted = !refusal;
    done(std::move(refusal));
  });
}

void Dispatcher::submit(Job& job, Done done) {
  auto& pool = job.route->writes() ? state_->writers : state_->readers;
  boost::asio::post(pool, [this, &job, done = std::move(done)]() mutable { decode_and_run(job, std::move(done)); });
}

}  // namespace deflake::server
