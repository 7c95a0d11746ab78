#include "server/log.hpp"

#include <cmath>
#include <random>

#include <nlohmann/json.hpp>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "util/json_fields.hpp"

namespace deflake::server {
namespace {

// The logger formats on the thread that logs.
thread_local const std::string* current_request = nullptr;
thread_local const JsonFields* current_fields = nullptr;
std::atomic<bool> logs_json = false;

class JsonFormatter final : public spdlog::formatter {
 public:
  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& out) override {
    const auto level = spdlog::level::to_string_view(message.level);
    JsonFields line{{"time", format_time(std::chrono::floor<Duration>(message.time))},
                    {"level", std::string{level.data(), level.size()}},
                    {"message", std::string{message.payload.data(), message.payload.size()}}};
    if (current_request != nullptr) line.emplace_back("request_id", *current_request);
    if (current_fields != nullptr) line.insert(line.end(), current_fields->begin(), current_fields->end());
    const auto text = json_object_text(line) + "\n";
    out.append(text.data(), text.data() + text.size());
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<JsonFormatter>(); }
};

}  // namespace

void start_log(const Options& options) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("deflake"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
  logs_json = options.log_format == "json";
  if (logs_json) spdlog::set_formatter(std::make_unique<JsonFormatter>());
  spdlog::set_level(spdlog::level::from_str(options.log_level));
}

LogScope::LogScope(const std::string& request_id) { current_request = &request_id; }
LogScope::~LogScope() { current_request = nullptr; }

std::string request_id_for(const api::Request& request) {
  auto given = request.header("x-request-id");
  const auto plain = [](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'; };
  if (!given.empty() && given.size() <= 100 && std::ranges::all_of(given, plain)) return given;
  thread_local std::mt19937_64 random{std::random_device{}()};
  return fmt::format("{:016x}", random());
}

void log_request(const api::Request& request, int status, std::chrono::duration<double, std::milli> took) {
  const auto level =
      status >= 400 || !is_among(request.method, {"GET", "HEAD"}) ? spdlog::level::info : spdlog::level::debug;
  if (!spdlog::should_log(level)) return;
  const auto path = "/" + join(request.path, "/");
  const auto& user = request.identity.name;
  if (!logs_json) {
    return spdlog::log(level, "{} {} {} {:.1f} ms{}", request.method, quote(path), status, took.count(),
                       user.empty() ? "" : " by " + quote(user));
  }
  const JsonFields fields{{"method", request.method},
                          {"path", shorten(path, 500)},
                          {"status", status},
                          {"duration_ms", std::round(took.count() * 10) / 10},
                          {"user", user.empty() ? nlohmann::json{} : nlohmann::json(user)},
                          {"client", request.peer}};
  const LogScope scope{request.id};
  current_fields = &fields;
  spdlog::log(level, "request");
  current_fields = nullptr;
}

}  // namespace deflake::server
