#include "client/connection.hpp"

#include <random>
#include <thread>

#include <nlohmann/json.hpp>

#include "client/job_token.hpp"
#include "client/process.hpp"
#include "reports/containers/gzip.hpp"
#include "util/http.hpp"

namespace deflake::client {
namespace {

constexpr std::size_t worth_compressing = 1024;
constexpr double slowest_bytes_a_second = 2e6;  // At which a server that is up reads and stores an upload.

// Gives up when nothing has moved for too long. A large upload on a slow line may take as long as it needs.
struct Watchdog {
  bool operator()(std::int64_t moved_now, bool body_is_sent) {
    constexpr std::int64_t more_than_a_trickle = 65536;
    if (moved_now - moved >= more_than_a_trickle) {
      moved = moved_now;
      last_moved = Clock::now();
    }
    return Clock::now() - last_moved > (body_is_sent ? patience + time_to_work : patience);
  }

  std::chrono::duration<double> patience;
  std::chrono::duration<double> time_to_work;
  Clock::time_point last_moved = Clock::now();
  std::int64_t moved = 0;
};

void read_error(Reply& reply) {
  if (reply.status / 100 == 2) {
    if (!trim(reply.body).starts_with('{') || !nlohmann::json::accept(reply.body))
      reply.error = "its answer is not deflake's";
    return;
  }
  const auto json = nlohmann::json::parse(reply.body, nullptr, false);
  const auto detail = json.is_object() && json.contains("detail") ? json["detail"] : nlohmann::json{};
  reply.is_deflakes = detail.is_string() && !detail.get_ref<const std::string&>().empty();
  reply.error = reply.is_deflakes ? detail.get<std::string>() : fmt::format("it answered with status {}", reply.status);
}

}  // namespace

Connection::Connection(const Options& options, std::string project)
    : server_{options.server.empty() ? "http://127.0.0.1:8080" : trim(options.server)},
      project_{std::move(project)},
      token_{trim(options.token)},
      cacert_{options.cacert},
      allowance_{options.timeout * 0.8},  // The rest is for starting, reading reports and judging.
      retries_{options.retries},
      as_this_job_{options.as_this_job} {
  while (server_.ends_with('/')) server_.pop_back();
}

Reply Connection::send_once(const Request& request, const std::string& body, Seconds patience,
                            Seconds& retry_after) const {
  auto url = fmt::format("{}/api/v1{}{}", server_, project_.empty() ? "" : "/projects/" + percent_encode(project_),
                         request.path);
  char separator = '?';
  for (const auto& [name, value] : request.query) {
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encode(value));
  }
  std::vector<std::string> headers{request.body.starts_with('{') ? "Content-Type: application/json"
                                                                 : "Content-Type: application/octet-stream"};
  if (request.body.size() >= worth_compressing) headers.emplace_back("Content-Encoding: gzip");
  auto token = token_.empty() && as_this_job_ ? job_token(server_) : token_;
  std::erase_if(token, is_control);
  if (!token.empty()) headers.push_back("Authorization: Bearer " + token);
  if (!request.idempotency_key.empty()) headers.push_back("Idempotency-Key: " + request.idempotency_key);

  HttpOptions options{.accepts_gzip = true, .abandons_lookups = true};
  if (!cacert_.empty()) options.ca_file = cacert_;
  options.gives_up = Watchdog{patience, Seconds{static_cast<double>(request.body.size()) / slowest_bytes_a_second}};
  auto answer = HttpClient{options}.send({request.method, url, headers, body});
  if (!answer) {
    const auto& error = answer.error();
    if (error.kind == HttpError::Kind::lasting) retry_after = Seconds::max();
    return {.error = error.kind == HttpError::Kind::given_up ? "it does not answer" : error.detail};
  }
  const auto now = wall_clock();
  const bool may_pass = answer->status == 408 || answer->status == 429 || answer->status >= 500;
  retry_after = may_pass ? Seconds{answer->retry_time(now).value_or(now) - now} : Seconds::max();
  Reply reply{answer->status, std::move(answer->body)};
  read_error(reply);
  return reply;
}

Reply Connection::send(const Request& request, double share) {
  const auto body = request.body.size() >= worth_compressing ? reports::gzip(request.body) : request.body;
  const auto start = Clock::now();
  const auto patience = allowance_ * share;
  const auto left = [&] { return patience - Seconds{Clock::now() - start}; };
  std::minstd_rand jitter{std::random_device{}()};
  for (Seconds backoff{0.1};; backoff *= 2) {
    Seconds retry_after{0};
    auto reply = send_once(request, body, std::max(left(), Seconds{0.2}), retry_after);
    if (reply.ok() || !retries_) return reply;
    const auto wait = std::max(retry_after, backoff * std::uniform_real_distribution{0.7, 1.0}(jitter));
    if (wait >= left() || stop_signal() != 0) {
      allowance_ -= std::min(allowance_, Seconds{Clock::now() - start});
      return reply;
    }
    std::this_thread::sleep_for(wait);
  }
}

Result<std::string> Connection::ask(const Request& request) {
  auto reply = send(request);
  if (reply.ok()) return std::move(reply.body);
  if (reply.status == 0) return fail(Errc::invalid, "cannot reach {}: {}", server_, reply.error);
  return fail(reply.status == 404 ? Errc::not_found : Errc::invalid, "{}", reply.error);
}

}  // namespace deflake::client
