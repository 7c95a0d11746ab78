#include "bot/forges/rest.hpp"

#include "util/json.hpp"
#include "util/regex.hpp"

namespace deflake::bot {
namespace {

using Reach = DeliveryError::Reach;

constexpr int most_pages = 2000;

std::string message_in(const HttpReply& reply) { return text_at(Json::parse(reply.body, nullptr, false), "message"); }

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
  if (reply.status != 429 && !contains(to_lower(message_in(reply)), "rate limit")) return std::nullopt;
  return now + std::chrono::minutes{1};
}

}  // namespace

std::string text_at(const Json& object, const char* key) {
  return object.is_object() && object.value(key, Json{}).is_string() ? object.at(key).get<std::string>() : "";
}

std::optional<TimePoint> time_at(const Json& object, const char* pointer) {
  const Json::json_pointer place{pointer};
  return object.contains(place) && object.at(place).is_string() ? parse_time(object.at(place).get<std::string>())
                                                                : std::nullopt;
}

RestForge::RestForge(const TrackerConfig& its_config, Sender& sender, Api api)
    : config{its_config}, sender_{sender}, api_{std::move(api)} {}

HttpReply RestForge::send(HttpRequest request, const std::string& credential) {
  if (wall_clock() < exhausted_until_)
    throw DeliveryError{"The tracker's rate limit is used up", Reach::channel, exhausted_until_};
  request.headers.push_back("Authorization: " + credential);
  request.headers.push_back("Accept: " + api_.accept);
  auto reply = sender_.send(std::move(request));
  exhausted_until_ = std::min(reset_time(reply).value_or(TimePoint{}), wall_clock() + std::chrono::hours{2});
  if (reply.status == 401) on_unauthorised();
  return reply;
}

Json RestForge::content_of(const HttpRequest& request, const HttpReply& reply) const {
  const auto path = request.url.substr(config.api_url.size(), request.url.find('?') - config.api_url.size());
  if (reply.status / 100 == 2) {
    auto json = Json::parse(reply.body, nullptr, false);
    if (!json.is_structured() && !json.is_null())
      throw DeliveryError{fmt::format("The answer to {} {} is not JSON", request.method, path)};
    return json;
  }
  const auto message = message_in(reply);
  const auto what = fmt::format("{} {} got status {}{}", request.method, path, reply.status,
                                message.empty() ? "" : ": " + quote(message));
  if (const auto end = end_of_limit(reply, wall_clock())) throw DeliveryError{what, Reach::channel, *end};
  throw DeliveryError{what, reply.status == 401 || reply.status >= 500 ? Reach::channel : Reach::task};
}

Json RestForge::call(const HttpRequest& request, const std::string& credential) {
  return content_of(request, send(request, credential));
}

Json RestForge::find(const std::string& path) {
  const HttpRequest request{"GET", api_.repository_url + path};
  const auto reply = send(request, authorization());
  if (reply.status != 301 && reply.status != 404 && reply.status != 410) return content_of(request, reply);
  // A token that has lost its access gets a 404 too, and a renamed repository a 301.
  call({"GET", api_.repository_url}, authorization());
  return nullptr;
}

Json RestForge::write(const std::string& method, const std::string& path, const Json& body) {
  const auto credential = authorization();
  const auto now = wall_clock();
  while (!writes_.empty() && writes_.front() < now - std::chrono::hours{1}) writes_.pop_front();
  check_writes(writes_);
  if (!writes_.empty()) sender_.wait(std::min(writes_.back() + config.write_gap - now, config.write_gap));
  writes_.push_back(wall_clock());
  const HttpRequest request{method, api_.repository_url + path, {}, json_text(body)};
  const auto reply = send(request, credential);
  writes_.back() = wall_clock();
  if (reply.status / 100 == 2) ++sender_.deliveries;
  return content_of(request, reply);
}

Poll RestForge::list(const std::string& path, const std::function<void(const Json&)>& use, const std::string& etag) {
  static const RE2 next_link{R"(<([^>]+)>\s*;\s*rel="next")"};
  HttpRequest request{"GET", api_.repository_url + path + (contains(path, "?") ? '&' : '?') + api_.page_size};
  if (!etag.empty()) request.headers = {"If-None-Match: " + etag};
  Poll poll;
  for (int page = 1; page <= most_pages; ++page) {
    const auto reply = send(request, authorization());
    if (reply.status == 304) return {false, etag};
    if (page == 1) poll = {true, reply.header("etag"), parse_time(reply.header("date"))};
    const auto items = content_of(request, reply);
    if (items.is_object()) throw DeliveryError{"The tracker sent no list where one was asked for"};
    std::for_each(items.begin(), items.end(), use);

    const auto links = reply.header("link");
    const auto next = groups<1>(next_link, links);
    if (!next) return poll;
    // The token goes only to the configured address, whatever the tracker takes for its own.
    const std::string url{next->front()};
    const auto query = url.substr(std::min(url.find('?'), url.size()));
    request = {"GET",
               url.starts_with(config.api_url + "/") ? url : request.url.substr(0, request.url.find('?')) + query};
    poll.tag.clear();  // It speaks for the first page alone.
  }
  throw DeliveryError{"The tracker's pages do not end"};
}

}  // namespace deflake::bot
