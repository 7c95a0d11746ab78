#include "client/connection.hpp"

#include <algorithm>
#include <memory>
#include <random>
#include <thread>

#include <curl/curl.h>
#include <nlohmann/json.hpp>

#include "client/process.hpp"
#include "model/ids.hpp"
#include "reports/gzip.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

constexpr std::size_t worth_compressing = 1024;
constexpr double slowest_bytes_a_second = 2e6;  // At which a server that is up reads and stores an upload.

// Gives up when nothing has moved for too long. A large upload on a slow line may take as long as it needs.
struct Watchdog {
  std::chrono::duration<double> patience;
  std::chrono::duration<double> time_to_work;  // More, once the whole body is sent.
  Clock::time_point last_moved = Clock::now();
  curl_off_t moved = 0;
};

int watch(void* state, curl_off_t /*to_receive*/, curl_off_t received, curl_off_t to_send, curl_off_t sent) {
  auto& dog = *static_cast<Watchdog*>(state);
  constexpr curl_off_t more_than_a_trickle = 65536;
  if (received + sent - dog.moved >= more_than_a_trickle) {
    dog.moved = received + sent;
    dog.last_moved = Clock::now();
  }
  const auto allowed = sent > 0 && sent == to_send ? dog.patience + dog.time_to_work : dog.patience;
  return Clock::now() - dog.last_moved > allowed ? 1 : 0;
}

std::size_t collect(char* data, std::size_t size, std::size_t count, void* body) {
  static_cast<std::string*>(body)->append(data, size * count);
  return size * count;
}

// Unlike curl_easy_perform, this calls the watchdog often even while nothing arrives.
CURLcode perform(CURL* curl) {
  const std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{curl_multi_init(), curl_multi_cleanup};
  curl_multi_add_handle(multi.get(), curl);
  for (int running = 1; curl_multi_perform(multi.get(), &running) == CURLM_OK && running > 0;) {
    curl_multi_poll(multi.get(), nullptr, 0, 50, nullptr);
  }
  int left = 0;
  const auto* const message = curl_multi_info_read(multi.get(), &left);
  const auto code = message == nullptr ? CURLE_FAILED_INIT : message->data.result;
  curl_multi_remove_handle(multi.get(), curl);
  return code;
}

std::string error_in(const Reply& reply) {
  const auto json = nlohmann::json::parse(reply.body, nullptr, false);
  if (reply.status / 100 == 2) return json.is_object() ? "" : "its answer is not deflake's";
  const auto detail = json.is_object() && json.contains("detail") ? json["detail"] : nlohmann::json{};
  return detail.is_string() ? detail.get<std::string>() : fmt::format("it answered with status {}", reply.status);
}

}  // namespace

Connection::Connection(const Options& options, std::string project)
    : server_{options.server.empty() ? "http://127.0.0.1:8080" : trim(options.server)},
      project_{std::move(project)},
      token_{trim(options.token)},
      cacert_{options.cacert},
      allowance_{options.timeout * 0.8} {  // The rest is for starting, reading reports and judging.
  static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialised != CURLE_OK) throw std::runtime_error{"libcurl cannot start"};
  while (server_.ends_with('/')) server_.pop_back();
  std::erase_if(token_, is_control);
  for (const auto* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (cacert_.empty()) cacert_ = variable(name);
  }
}

Reply Connection::send_once(const Request& request, const std::string& body, Seconds patience,
                            Seconds& retry_after) const {
  auto url = fmt::format("{}/api/v1{}{}", server_, project_.empty() ? "" : "/projects/" + percent_encode(project_),
                         request.path);
  char separator = '?';
  for (const auto& [name, value] : request.query) {
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, percent_encode(value));
  }
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{nullptr, curl_slist_free_all};
  const auto add_header = [&](const std::string& line) {
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  };
  add_header(request.body.starts_with('{') ? "Content-Type: application/json"
                                           : "Content-Type: application/octet-stream");
  if (request.body.size() >= worth_compressing) add_header("Content-Encoding: gzip");
  if (!token_.empty()) add_header("Authorization: Bearer " + token_);
  if (!request.idempotency_key.empty()) add_header("Idempotency-Key: " + request.idempotency_key);

  Reply reply;
  Watchdog dog{patience, Seconds{static_cast<double>(request.body.size()) / slowest_bytes_a_second}};
  std::array<char, CURL_ERROR_SIZE> error{};
  const std::unique_ptr<CURL, void (*)(CURL*)> curl{curl_easy_init(), curl_easy_cleanup};
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, "deflake/" DEFLAKE_VERSION);
  set(CURLOPT_ACCEPT_ENCODING, "gzip");
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_ERRORBUFFER, error.data());
  set(CURLOPT_WRITEFUNCTION, collect);
  set(CURLOPT_WRITEDATA, &reply.body);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, watch);
  set(CURLOPT_XFERINFODATA, &dog);
#if LIBCURL_VERSION_NUM >= 0x075700
  set(CURLOPT_QUICK_EXIT, 1L);  // Do not wait for a name lookup that hangs.
#endif
  if (!cacert_.empty()) set(CURLOPT_CAINFO, cacert_.c_str());
  if (!body.empty()) {
    set(CURLOPT_POSTFIELDS, body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  }
  if (const auto code = perform(curl.get()); code != CURLE_OK) {
    const bool lasting = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                         code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
    if (lasting) retry_after = Seconds::max();
    return {.error = code == CURLE_ABORTED_BY_CALLBACK ? "it does not answer"
                     : error.front() != 0              ? error.data()
                                                       : curl_easy_strerror(code)};
  }
  long status = 0;
  curl_off_t asked = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl.get(), CURLINFO_RETRY_AFTER, &asked);
  retry_after = status == 408 || status == 429 || status >= 500 ? Seconds{asked} : Seconds::max();
  reply.status = static_cast<int>(status);
  reply.error = error_in(reply);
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
    if (reply.ok()) return reply;
    const auto wait = std::max(retry_after, backoff * std::uniform_real_distribution{0.7, 1.0}(jitter));
    if (wait >= left() || stop_signal() != 0) {
      allowance_ -= std::min(allowance_, Seconds{Clock::now() - start});
      return reply;
    }
    std::this_thread::sleep_for(wait);
  }
}

Result<std::string> Connection::call(const Request& request) {
  auto reply = send(request);
  if (reply.ok()) return std::move(reply.body);
  return fail(Errc::invalid, "{}",
              reply.status == 0 ? fmt::format("cannot reach {}: {}", server_, reply.error) : reply.error);
}

}  // namespace deflake::cli
