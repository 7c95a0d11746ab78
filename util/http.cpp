#include "util/http.hpp"

#include <array>
#include <filesystem>
#include <stdexcept>
#include <utility>

#include <curl/curl.h>

#include "util/system/system.hpp"
#include "util/text.hpp"

namespace deflake {
namespace {

struct Transfer {
  const HttpOptions& options;
  HttpReply reply;
};

std::size_t take_body(char* data, std::size_t size, std::size_t count, void* state) {
  auto& [options, reply] = *static_cast<Transfer*>(state);
  reply.body.append(data, size * count);
  return reply.body.size() <= options.largest_reply ? size * count : 0;
}

std::size_t take_header(char* data, std::size_t size, std::size_t count, void* state) {
  const std::string_view line{data, size * count};
  if (const auto colon = line.find(':'); colon != line.npos)
    static_cast<Transfer*>(state)->reply.headers[to_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  return line.size();
}

int take_progress(void* state, curl_off_t /*to_receive*/, curl_off_t received, curl_off_t to_send, curl_off_t sent) {
  const auto& gives_up = static_cast<Transfer*>(state)->options.gives_up;
  return gives_up && gives_up(received + sent, sent > 0 && sent == to_send) ? 1 : 0;
}

// Unlike curl_easy_perform, this reports progress often even while nothing arrives.
CURLcode perform_transfer(CURLM* multi, CURL* curl) {
  curl_multi_add_handle(multi, curl);
  for (int running = 1; curl_multi_perform(multi, &running) == CURLM_OK && running > 0;)
    curl_multi_poll(multi, nullptr, 0, 50, nullptr);
  int left = 0;
  const auto* const message = curl_multi_info_read(multi, &left);
  const auto code = message == nullptr ? CURLE_FAILED_INIT : message->data.result;
  curl_multi_remove_handle(multi, curl);
  return code;
}

// A client that is built for every distribution cannot have the place of their certificates built in.
std::optional<std::string> usual_certificates() {
  for (const auto* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (auto file = variable(name); !file.empty()) return file;
  }
  if (is_windows || curl_version_info(CURLVERSION_NOW)->cainfo != nullptr) return std::nullopt;
  for (const auto* file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code ignored; std::filesystem::exists(file, ignored)) return file;
  }
  return std::nullopt;
}

HttpError http_error(CURLcode code, const std::string& detail) {
  using enum HttpError::Kind;
  const bool lasts = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
                     code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL;
  const auto kind = lasts ? lasting : passing;
  const std::string summary = curl_easy_strerror(code);
  return {code == CURLE_ABORTED_BY_CALLBACK ? given_up : kind, summary, detail.empty() ? summary : detail};
}

}  // namespace

std::optional<TimePoint> HttpReply::retry_time(TimePoint now) const {
  const auto seconds = parse_integer(header("retry-after"));
  return seconds ? now + std::chrono::seconds{std::clamp<std::int64_t>(*seconds, 0, 86'400)}
                 : parse_time(header("retry-after"));
}

std::string percent_decode(std::string_view text) {
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> plain{
      curl_easy_unescape(nullptr, std::string{text}.c_str(), 0, &size), curl_free};
  return {plain.get(), static_cast<std::size_t>(size)};
}

HttpClient::HttpClient(HttpOptions options) : options_{std::move(options)} {
  static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialised == CURLE_OK) {
    connections_ = {curl_multi_init(), curl_multi_cleanup};
    transfer_ = {curl_easy_init(), curl_easy_cleanup};
  }
  if (!connections_ || !transfer_) throw std::runtime_error{"libcurl cannot start"};
  if (!options_.ca_file) options_.ca_file = usual_certificates();
}

tl::expected<HttpReply, HttpError> HttpClient::send(const HttpRequest& request) {
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers{nullptr, curl_slist_free_all};
  for (const auto& line : request.headers) headers.reset(curl_slist_append(headers.release(), line.c_str()));

  Transfer transfer{options_};
  std::array<char, CURL_ERROR_SIZE> detail{};
  auto* const curl = transfer_.get();
  const auto set = [&](CURLoption option, auto value) { curl_easy_setopt(curl, option, value); };
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_USERAGENT, "deflake/" DEFLAKE_VERSION);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(options_.connect_timeout.count()));
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_WRITEFUNCTION, take_body);
  set(CURLOPT_HEADERFUNCTION, take_header);
  set(CURLOPT_XFERINFOFUNCTION, take_progress);
  for (const auto data : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA}) set(data, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);
  // On a connection that it reuses, libcurl sends a request again by itself when the reply is lost.
  if (request.method != "GET") set(CURLOPT_FRESH_CONNECT, 1L);
  if (options_.accepts_gzip) set(CURLOPT_ACCEPT_ENCODING, "gzip");
  if (options_.ca_file) set(CURLOPT_CAINFO, options_.ca_file->c_str());
  // Windows would refuse a private authority that publishes no revocations.
  set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
#if LIBCURL_VERSION_NUM >= 0x075700
  if (options_.abandons_lookups) set(CURLOPT_QUICK_EXIT, 1L);
#endif
  if (!request.body.empty()) {
    set(CURLOPT_POSTFIELDS, request.body.data());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  }
  const auto code = perform_transfer(connections_.get(), curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_reset(curl);  // It must keep no pointer to what ends here.
  if (code != CURLE_OK) return tl::unexpected{http_error(code, detail.data())};
  transfer.reply.status = static_cast<int>(status);
  return std::move(transfer.reply);
}

}  // namespace deflake
