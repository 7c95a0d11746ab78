#include "bot/rest.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include <fmt/format.h>

#include "bot/github_app.hpp"
#include "model/ids.hpp"
#include "util/json.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

constexpr std::size_t writes_an_hour = 480;  // GitHub allows 500.
constexpr int most_pages = 2000;

std::string message_in(const HttpReply& reply) {
  const auto json = Json::parse(reply.body, nullptr, false);
  return json.is_object() && json.value("message", Json{}).is_string() ? json["message"].get<std::string>() : "";
}

std::optional<TimePoint> reset_time(const HttpReply& reply) {
  if (reply.header("x-ratelimit-remaining") != "0") return std::nullopt;
  const auto reset =
      std::clamp<std::int64_t>(parse_integer(reply.header("x-ratelimit-reset")).value_or(0), 0, INT32_MAX * 4LL);
  return TimePoint{std::chrono::seconds{reset + 1}};
}

// When to go on, if this answer is a rate limit.
std::optional<TimePoint> end_of_limit(const HttpReply& reply, TimePoint now) {
  if (const auto asked = reply.retry_time(now)) return asked;
  if (reply.status != 403 && reply.status != 429) return std::nullopt;
  if (const auto reset = reset_time(reply)) return reset;
  return reply.status == 429 || contains(to_lower(message_in(reply)), "rate limit") ? std::optional{now + minutes{1}}
                                                                                    : std::nullopt;
}

}  // namespace

HttpReply Rest::send(HttpRequest request, const std::string& token) {
  if (wall_clock() < exhausted_until_)
    throw Trouble{"The tracker's rate limit is used up", Trouble::Reach::channel, exhausted_until_};
  request.headers.push_back("Authorization: Bearer " + token);
  request.headers.emplace_back(config_.is_gitea ? "Accept: application/json" : "Accept: application/vnd.github+json");
  auto reply = http_.send(request);
  exhausted_until_ = std::min(reset_time(reply).value_or(TimePoint{}), wall_clock() + hours{2});
  if (reply.status == 401) token_expires_ = {};
  return reply;
}

Json Rest::content_of(const HttpRequest& request, const HttpReply& reply) {
  const auto path = request.url.substr(config_.api_url.size(), request.url.find('?') - config_.api_url.size());
  if (reply.status / 100 == 2) {
    auto json = Json::parse(reply.body, nullptr, false);
    if (!json.is_structured() && !json.is_null())
      throw Trouble{fmt::format("The answer to {} {} is not JSON", request.method, path)};
    return json;
  }
  const auto message = message_in(reply);
  const auto what = fmt::format("{} {} got status {}{}", request.method, path, reply.status,
                                message.empty() ? "" : ": " + quote(message));
  if (const auto end = end_of_limit(reply, wall_clock())) throw Trouble{what, Trouble::Reach::channel, *end};
  throw Trouble{what, reply.status == 401 || reply.status >= 500 ? Trouble::Reach::channel : Trouble::Reach::task};
}

Json Rest::as_app(const std::string& method, const std::string& url) {
  const HttpRequest request{method, url, {}, method == "GET" ? "" : "{}"};
  return content_of(request, send(request, app_token(config_.app_id, config_.app_key, wall_clock()).value()));
}

std::string Rest::credential() {
  if (config_.app_id.empty()) return config_.token;
  if (wall_clock() < token_expires_) return installation_token_;
  const auto installation = as_app("GET", url_of("/installation")).at("id").get<std::int64_t>();
  const auto granted =
      as_app("POST", fmt::format("{}/app/installations/{}/access_tokens", config_.api_url, installation));
  installation_token_ = granted.at("token");
  std::erase_if(installation_token_, is_control);
  token_expires_ = parse_time(granted.at("expires_at").get<std::string>()).value_or(TimePoint{}) - minutes{5};
  return installation_token_;
}

const std::string& Rest::login() {
  if (!login_.empty()) return login_;
  if (!config_.app_id.empty())
    return login_ = as_app("GET", config_.api_url + "/app").at("slug").get<std::string>() + "[bot]";
  const HttpRequest request{"GET", config_.api_url + "/user"};
  return login_ = content_of(request, send(request, credential())).at("login").get<std::string>();
}

Json Rest::get(const std::string& path) {
  const HttpRequest request{"GET", url_of(path)};
  return content_of(request, send(request, credential()));
}

Json Rest::find(const std::string& path) {
  const HttpRequest request{"GET", url_of(path)};
  const auto reply = send(request, credential());
  if (reply.status != 301 && reply.status != 404 && reply.status != 410) return content_of(request, reply);
  get("");  // A token that has lost its access gets a 404 too, and a renamed repository a 301.
  return nullptr;
}

void Rest::pace_write() {
  const auto now = wall_clock();
  while (!writes_.empty() && writes_.front() < now - hours{1}) writes_.pop_front();
  if (!config_.is_gitea && writes_.size() >= writes_an_hour)
    throw Trouble{"It has written as much as GitHub allows in an hour", Trouble::Reach::channel,
                  writes_.front() + hours{1}};
  if (!writes_.empty()) http_.wait(std::min<Duration>(writes_.back() + config_.write_gap - now, config_.write_gap));
  writes_.push_back(wall_clock());
}

Json Rest::write(const std::string& method, const std::string& path, const Json& body) {
  const auto token = credential();
  pace_write();
  const HttpRequest request{method, url_of(path), {}, json_text(body)};
  const auto reply = send(request, token);
  writes_.back() = wall_clock();
  return content_of(request, reply);
}

Rest::Listed Rest::list(const std::string& path, const std::function<void(const Json&)>& use, const std::string& etag) {
  static const RE2 next_link{R"(<([^>]+)>\s*;\s*rel="next")"};
  HttpRequest request{"GET", fmt::format("{}{}{}", url_of(path), contains(path, "?") ? '&' : '?',
                                         config_.is_gitea ? "limit=50" : "per_page=100")};
  if (!etag.empty()) request.headers = {"If-None-Match: " + etag};
  Listed listed;
  for (int page = 1; page <= most_pages; ++page) {
    const auto reply = send(request, credential());
    if (reply.status == 304) return {false, etag};
    if (page == 1) listed = {true, reply.header("etag"), parse_time(reply.header("date"))};
    const auto items = content_of(request, reply);
    if (items.is_object()) throw Trouble{"The tracker sent no list where one was asked for"};
    std::for_each(items.begin(), items.end(), use);

    const auto links = reply.header("link");
    const auto next = groups<1>(next_link, links);
    if (!next) return listed;
    // The token goes only to the configured address, whatever the tracker takes for its own.
    const std::string url{next->front()};
    const auto query = url.substr(std::min(url.find('?'), url.size()));
    request = {"GET",
               url.starts_with(config_.api_url + "/") ? url : request.url.substr(0, request.url.find('?')) + query};
    listed.etag.clear();  // It speaks for the first page alone.
  }
  throw Trouble{"The tracker's pages do not end"};
}

}  // namespace deflake::bot
