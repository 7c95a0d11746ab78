#include "client/job_token.hpp"

#include <mutex>

#include <nlohmann/json.hpp>

#include "client/process.hpp"
#include "client/terminal.hpp"
#include "util/http.hpp"

namespace deflake::client {
namespace {

// GitHub's last about five minutes, and the tests may run for longer.
constexpr std::chrono::minutes time_to_keep{1};

std::string ask_github(const std::string& url, const std::string& server) {
  HttpClient http{{.timeout = std::chrono::seconds{5}, .largest_reply = 65536, .abandons_lookups = true}};
  const auto reply =
      http.send({"GET",
                 fmt::format("{}{}audience={}", url, contains(url, "?") ? '&' : '?', percent_encode(server)),
                 {"Authorization: Bearer " + variable("ACTIONS_ID_TOKEN_REQUEST_TOKEN")}});
  const auto answer = nlohmann::json::parse(reply ? reply->body : "", nullptr, false);
  if (answer.contains("value") && answer["value"].is_string()) return answer["value"];
  say_error("GitHub gave no token for this job: " +
            (reply ? fmt::format("status {}", reply->status) : reply.error().summary));
  return "";
}

}  // namespace

std::string job_token(const std::string& server) {
  if (const auto declared = variable("DEFLAKE_ID_TOKEN"); !declared.empty()) return std::string{trim(declared)};
  const auto url = variable("ACTIONS_ID_TOKEN_REQUEST_URL");
  if (url.empty()) return "";
  static std::mutex mutex;
  static std::map<std::string, std::pair<std::string, Clock::time_point>> kept;
  const std::scoped_lock lock{mutex};
  auto& [token, until] = kept[server];
  if (Clock::now() >= until) {
    token = ask_github(url, server);
    until = Clock::now() + (token.empty() ? Duration{5000} : time_to_keep);
  }
  return token;
}

}  // namespace deflake::client
