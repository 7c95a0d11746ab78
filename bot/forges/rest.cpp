#include "bot/forges/rest.hpp"

#include "model/object_reader.hpp"
#include "service/projects/secrets.hpp"
#include "util/json.hpp"
#include "util/regex.hpp"

namespace deflake::bot {
namespace {

using Reach = DeliveryError::Reach;

constexpr int most_pages = 2000;

bool is_redirect(const HttpReply& reply) { return reply.status / 100 == 3 && reply.status != 304; }

std::string message_in(const HttpReply& reply) {
  const auto body = Json::parse(reply.body, nullptr, false);
  for (const auto* key : {"message", "error_description", "error", "/errorMessages/0", "errors"}) {
    if (const auto found = value_at(body, key); !found.empty())
      return found.is_string() ? found.get<std::string>() : json_text(found);
  }
  return "";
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
  if (reply.status != 429 && !contains(to_lower(message_in(reply)), "rate limit")) return std::nullopt;
  return now + std::chrono::minutes{1};
}

}  // namespace

Json value_at(const Json& object, const char* key) {
  const Json::json_pointer place{*key == '/' ? std::string{key} : fmt::format("/{}", key)};
  return object.is_object() && object.contains(place) ? object.at(place) : Json{};
}

std::string text_at(const Json& object, const char* key) {
  const auto value = value_at(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

std::optional<TimePoint> time_at(const Json& object, const char* key) { return parse_time(text_at(object, key)); }

std::string in_seconds(TimePoint time) {
  return percent_encode(format_time(std::chrono::floor<std::chrono::seconds>(time)));
}

Result<Json> read_signed(const TrackerConfig& config, const HttpHeaders& headers, const std::string& header,
                         const std::string& body) {
  const auto signature = headers.find(to_lower(header));
  if (signature == headers.end() ||
      !service::same_secret(signature->second, "sha256=" + service::hmac_sha256(config.webhook_secret, body)))
    return fail(Errc::forbidden, "{} is not this body's signature with the tracker's webhook_secret", header);
  auto event = parse_object(body);
  if (!event)
    return fail(Errc::malformed, "{}. Set the webhook's content type to application/json", event.error().detail);
  return event;
}

RestForge::RestForge(const TrackerConfig& its_config, Sender& sender, Api api)
    : config{its_config}, sender_{sender}, api_{std::move(api)} {
  sender_.writers.push_back(&writes);
}

RestForge::~RestForge() { std::erase(sender_.writers, &writes); }

std::string RestForge::url_of(const std::string& path) const {
  return config.api_url + (path.starts_with('~') ? path.substr(1) : api_.repository_path + path);
}

HttpReply RestForge::send(HttpRequest request, const std::string& credential) {
  if (wall_clock() < exhausted_until_)
    throw DeliveryError{"The tracker's rate limit is used up", Reach::channel, exhausted_until_};
  request.headers.push_back("Authorization: " + credential);
  request.headers.push_back("Accept: " + api_.accept);
  auto reply = sender_.send(std::move(request));
  exhausted_until_ = std::min(reset_time(reply).value_or(TimePoint{}), wall_clock() + std::chrono::hours{2});
  time_of_answer = parse_time(reply.header("date"));
  if (reply.status == 401) on_unauthorised();
  return reply;
}

Json RestForge::content_of(const HttpRequest& request, const HttpReply& reply) const {
  const auto path = request.url.substr(config.api_url.size(), request.url.find('?') - config.api_url.size());
  if (reply.status == 204 && request.method != "GET") return nullptr;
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
  if (reply.status == 401 || reply.status >= 500) throw DeliveryError{what};
  throw Refusal{what, reply.status};
}

Json RestForge::call(HttpRequest request, const std::string& credential) {
  auto reply = send(request, credential);
  auto location = reply.header("location");
  if (location.starts_with('/')) location.insert(0, config.api_url.substr(0, config.api_url.find('/', 8)));
  // The token goes only to the configured address.
  if (is_redirect(reply) && request.method == "GET" && location.starts_with(config.api_url + "/")) {
    request.url = location;
    reply = send(request, credential);
  }
  return content_of(request, reply);
}

Json RestForge::repository() {
  auto record = call({"GET", url_of("")}, authorization());
  api_.repository_path = path_of(record);
  return record;
}

HttpReply RestForge::send_to(const std::string& path, HttpRequest& request) {
  request.url = url_of(path);
  auto reply = send(request, authorization());
  if (!is_redirect(reply)) return reply;
  repository();
  if (std::exchange(request.url, url_of(path)) == url_of(path)) return reply;  // The thing itself has moved.
  return send(request, authorization());
}

Json RestForge::get(const std::string& path) { return get_unless(path, {}); }

Json RestForge::get_unless(const std::string& path, std::initializer_list<int> statuses) {
  HttpRequest request{"GET"};
  const auto reply = send_to(path, request);
  const bool is_expected = std::ranges::count(statuses, reply.status) > 0 && !end_of_limit(reply, wall_clock());
  return is_expected ? Json{} : content_of(request, reply);
}

Json RestForge::find(const std::string& path) {
  auto found = get_unless(path, {301, 404, 410});
  if (found.is_null()) repository();  // A token that has lost its access gets a 404 too.
  return found;
}

void RestForge::check_room(detectors::Urgency urgency) {
  if (api_.writes_an_hour == 0) return;
  writes.account = login();
  const auto now = wall_clock();
  std::erase_if(writes.times, [&](TimePoint time) { return time < now - std::chrono::hours{1}; });
  std::vector<TimePoint> of_account;
  for (const auto* const writer : sender_.writers) {
    if (writer->account == writes.account)
      of_account.insert(of_account.end(), writer->times.begin(), writer->times.end());
  }
  const auto next = detectors::time_of_next_write(std::move(of_account), api_.writes_an_hour, urgency, now);
  if (!next) return;
  if (urgency == detectors::Urgency::full)
    throw DeliveryError{"Its account has written as much as the tracker allows in an hour", Reach::channel, *next};
  throw DeliveryError{"Comments on pull requests wait, so that the hour's writes last for statuses and issues",
                      Reach::task, *next};
}

Json RestForge::write(const std::string& method, const std::string& path, const Json& body) {
  check_room(detectors::Urgency::full);
  sender_.wait(std::min<Duration>(last_write_ + config.write_gap - wall_clock(), config.write_gap));
  last_write_ = wall_clock();
  if (api_.writes_an_hour > 0) writes.times.push_back(last_write_);
  HttpRequest request{.method = method, .body = json_text(body)};
  const auto reply = send_to(path, request);
  last_write_ = wall_clock();
  if (reply.status / 100 == 2) ++sender_.deliveries;
  return content_of(request, reply);
}

Poll RestForge::list(const std::string& path, const std::function<void(const Json&)>& use, const std::string& etag,
                     Paging paging) {
  static const RE2 next_link{R"(<([^>]+)>\s*;\s*rel="next")"};
  const auto first = path + (contains(path, "?") ? '&' : '?') + api_.page_size;
  HttpRequest request{"GET"};
  if (!etag.empty()) request.headers = {"If-None-Match: " + etag};
  auto reply = send_to(first, request);
  if (reply.status == 304) return {false, etag};
  Poll poll{true, reply.header("etag"), time_of_answer};
  for (int page = 1; page <= most_pages; ++page) {
    const auto items = content_of(request, reply);
    if (items.is_object()) throw DeliveryError{"The tracker sent no list where one was asked for"};
    std::for_each(items.begin(), items.end(), use);

    const auto links = reply.header("link");
    if (const auto next = groups<1>(next_link, links)) {
      // The token goes only to the configured address, whatever the tracker takes for its own.
      const std::string url{next->front()};
      const auto query = url.substr(std::min(url.find('?'), url.size()));
      request = {"GET",
                 url.starts_with(config.api_url + "/") ? url : request.url.substr(0, request.url.find('?')) + query};
    } else if (paging == Paging::by_number && links.empty() && !items.empty()) {
      request = {"GET", fmt::format("{}&page={}", url_of(first), page + 1)};
    } else {
      return poll;
    }
    poll.tag.clear();  // It speaks for the first page alone.
    reply = send(request, authorization());
  }
  throw DeliveryError{"The tracker's pages do not end"};
}

}  // namespace deflake::bot
