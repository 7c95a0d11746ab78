#include "bot/http.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string_view>
#include <utility>

#include <curl/curl.h>
#include <fmt/format.h>

#include "model/ids.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

constexpr std::size_t largest_reply = std::size_t{32} << 20;
constexpr long connect_seconds = 10;
constexpr long total_seconds = 60;

std::size_t take_body(char* data, std::size_t size, std::size_t count, void* reply) {
  auto& body = static_cast<HttpReply*>(reply)->body;
  body.append(data, size * count);
  return body.size() <= largest_reply ? size * count : 0;
}

std::size_t take_header(char* data, std::size_t size, std::size_t count, void* reply) {
  const std::string_view line{data, size * count};
  if (const auto colon = line.find(':'); colon != line.npos)
    static_cast<HttpReply*>(reply)->headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  return line.size();
}

int is_stopping(void* stop, curl_off_t /*to_receive*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
                curl_off_t /*sent*/) {
  return static_cast<std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

CURL* new_handle() {
  static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  auto* const curl = initialised == CURLE_OK ? curl_easy_init() : nullptr;
  if (curl == nullptr) throw std::runtime_error{"libcurl cannot start"};
  return curl;
}

}  // namespace

std::optional<TimePoint> HttpReply::retry_time(TimePoint now) const {
  const auto seconds = parse_integer(header("retry-after"));
  return seconds ? now + std::chrono::seconds{std::clamp<std::int64_t>(*seconds, 0, 86'400)}
                 : parse_time(header("retry-after"));
}

Http::Http(std::stop_token stop) : stop_{std::move(stop)}, curl_{new_handle(), curl_easy_cleanup} {}

HttpReply Http::send(const HttpRequest& request) {
  if (stop_.stop_requested()) throw Stopped{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{curl_slist_append(nullptr, "Expect:"),
                                                             curl_slist_free_all};
  for (const auto& line : request.headers) curl_slist_append(headers.get(), line.c_str());
  if (!request.body.empty()) curl_slist_append(headers.get(), "Content-Type: application/json");

  HttpReply reply;
  curl_easy_reset(curl_.get());
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl_.get(), option, value); };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, "deflake/" DEFLAKE_VERSION);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, connect_seconds);
  set(CURLOPT_TIMEOUT, total_seconds);
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_WRITEDATA, &reply);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_HEADERDATA, &reply);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, is_stopping);
  set(CURLOPT_XFERINFODATA, &stop_);
  if (const auto* const bundle = std::getenv("SSL_CERT_FILE")) set(CURLOPT_CAINFO, bundle);
  if (request.method != "GET") {
    // On a connection that it reuses, libcurl sends a request again by itself when the reply is lost.
    set(CURLOPT_FRESH_CONNECT, 1L);
    set(CURLOPT_POSTFIELDS, request.body.c_str());
  }
  const auto code = curl_easy_perform(curl_.get());
  if (code == CURLE_ABORTED_BY_CALLBACK) throw Stopped{};
  if (code != CURLE_OK) throw Trouble{fmt::format("There was no answer: {}", curl_easy_strerror(code))};
  long status = 0;
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
  reply.status = status;
  return reply;
}

void Http::wait(Duration span) const {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop_, span, [] { return false; });
  if (stop_.stop_requested()) throw Stopped{};
}

}  // namespace deflake::bot
