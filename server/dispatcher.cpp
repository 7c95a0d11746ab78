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
#include "server/workers.hpp"

namespace deflake::server {
namespace {

constexpr std::size_t small_body_limit = std::size_t{1} << 20;
constexpr std::size_t large_upload = std::size_t{8} << 20;
constexpr std::size_t worth_giving_back = std::size_t{128} << 20;

std::size_t threads_per_pool() { return std::clamp(std::thread::hardware_concurrency(), 4U, 16U); }

// The usual temporary folder may be memory.
std::filesystem::path spool_folder(const Options& options, bool shared) {
  if (!options.spool_dir.empty()) return std::filesystem::absolute(options.spool_dir);
  return shared ? "/var/tmp" : std::filesystem::absolute(options.database).parent_path();
}

}  // namespace

struct Dispatcher::State {
  State(api::Site& its_site, const Options& options, bool shared)
      : site{its_site},
        spool_space{spool_folder(options, shared), options.in_flight_bytes, site.metrics.bytes_in_flight},
        budget{options.memory_bytes},
        // They mostly wait for a commit, which they can share.
        writers{(shared ? 8 : 4) * threads_per_pool(), (shared ? 1 : 4) * threads_per_pool()},
        large_writers{shared ? 2 * threads_per_pool() : threads_per_pool() / 2, threads_per_pool() / 2} {}

  api::Site& site;
  SpoolSpace spool_space;
  MemoryBudget budget;
  boost::asio::thread_pool readers{threads_per_pool()};
  Workers writers;
  Workers large_writers;
};

Dispatcher::Dispatcher(api::Site& site, const Options& options)
    : state_{std::make_unique<State>(site, options, site.service.database.engine().is_shared())} {}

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
  if (refusal) return done(std::move(refusal));
  try {
    auto body = decode(std::move(job.body), job.encoding, body_limit(job));
    if (body) job.body = std::move(*body);
    if (!body) refusal = api::problem(body.error());
  } catch (const std::exception& error) {
    refusal = out_of_room(error);
  }
  if (refusal) return done(std::move(refusal));
  if (job.body.size() < large_upload) return done(run(job));
  state_->large_writers.post(job.request.project, [this, &job, done = std::move(done)] { done(run(job)); });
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
  auto work = [this, &job, done = std::move(done)]() mutable { decode_and_run(job, std::move(done)); };
  if (job.route->writes()) return state_->writers.post(job.request.project, std::move(work));
  boost::asio::post(state_->readers, std::move(work));
}

}  // namespace deflake::server
