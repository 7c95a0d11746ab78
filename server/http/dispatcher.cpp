#include "server/http/dispatcher.hpp"

#include <thread>

#include <spdlog/spdlog.h>

#include "server/http/message.hpp"
#include "server/log.hpp"
#include "server/process.hpp"

namespace deflake::server {
namespace {

constexpr std::size_t small_body_limit = std::size_t{1} << 20;
constexpr std::size_t large_upload = std::size_t{256} << 10;
constexpr std::size_t worth_giving_back = std::size_t{128} << 20;

std::size_t cores() { return std::clamp(std::thread::hardware_concurrency(), 2U, 16U); }

// With threads to spare while several projects each take all that they may.
Workers lane(std::size_t per_project) { return {4 * per_project, per_project}; }

// The usual temporary folder may be memory.
std::filesystem::path spool_folder(const Options& options, bool shared) {
  if (!options.spool_dir.empty()) return std::filesystem::absolute(options.spool_dir);
  return shared ? "/var/tmp" : std::filesystem::absolute(options.database).parent_path();
}

}  // namespace

Dispatcher::Dispatcher(api::ServerState& server, const Options& options)
    : server_{server},
      spool_space_{spool_folder(options, server.service.database.engine().is_shared()), options.in_flight_bytes,
                   server.metrics.bytes_in_flight},
      budget_{options.memory_bytes},
      prompt_readers_{lane(cores() + 1)},
      readers_{lane(cores())},
      writers_{lane(16 + 2 * cores())},  // They mostly wait for a commit, which they can share.
      large_writers_{lane(cores() + 1)} {}

Dispatcher::~Dispatcher() {
  for (auto* workers : {&prompt_readers_, &readers_, &writers_, &large_writers_}) workers->join();
}

std::size_t Dispatcher::body_limit(const Job& job) const {
  return job.route->takes_report ? server_.limits_for(job.request.identity).upload_bytes : small_body_limit;
}

api::Response Dispatcher::out_of_room(const std::exception& error) const {
  if (dynamic_cast<const SpoolFull*>(&error) != nullptr) return api::problem(503, error.what());
  ++server_.metrics.storage_errors;
  spdlog::error("{}", error.what());
  return api::problem(503, fmt::format("The server is short of disk or memory ({}). Nothing was stored", error.what()));
}

api::Response Dispatcher::run(Job& job) {
  const LogScope scope{job.request.id};
  std::optional<MemoryBudget::Share> share;
  try {
    if (job.route->takes_report) {
      share.emplace(budget_).grow(job.body.size());
      job.request.reserve_memory = [&share](std::size_t bytes) { share->grow(bytes); };
    }
    job.request.body = job.body.take();
  } catch (const std::exception& error) {
    return out_of_room(error);
  }
  if (const auto read = job.route->is_page ? parse_form(job.request) : Result<void>{}; !read)
    return api::problem(read.error());
  auto response = api::handle(*job.route, job.request, server_);
  if (share && share->size() >= worth_giving_back) give_memory_back();
  return response;
}

void Dispatcher::decode_and_run(Job& job, Done done) {
  const LogScope scope{job.request.id};
  const bool is_large = job.body.size() >= large_upload;  // Even before it is unpacked.
  auto refusal = job.admitted ? std::nullopt : api::admit(*job.route, job.request, server_);
  if (refusal) return done(std::move(refusal));
  try {
    auto body = decode(std::move(job.body), job.encoding, body_limit(job));
    if (body) job.body = std::move(*body);
    if (!body) refusal = api::problem(body.error());
  } catch (const std::exception& error) {
    refusal = out_of_room(error);
  }
  if (refusal) return done(std::move(refusal));
  if (is_large || job.body.size() < large_upload) return done(run(job));
  large_writers_.post(job.request.project, [this, &job, done = std::move(done)] { done(run(job)); });
}

void Dispatcher::admit(Job& job, Done done) {
  prompt_readers_.post(job.request.project, [this, &job, done = std::move(done)] {
    const LogScope scope{job.request.id};
    auto refusal = api::admit(*job.route, job.request, server_);
    job.admitted = !refusal;
    done(std::move(refusal));
  });
}

void Dispatcher::submit(Job& job, Done done) {
  auto work = [this, &job, done = std::move(done)]() mutable { decode_and_run(job, std::move(done)); };
  const auto& route = *job.route;
  const bool is_prompt = route.right == Right::read_list || (route.right == Right::none && !route.knows_visitor);
  auto& writers = job.body.size() >= large_upload ? large_writers_ : writers_;
  (route.writes() ? writers : is_prompt ? prompt_readers_ : readers_).post(job.request.project, std::move(work));
}

}  // namespace deflake::server
