#include "api/job_tokens.hpp"

#include <absl/strings/escaping.h>
#include <jwt.h>

#include "api/issuer_keys.hpp"
#include "model/object_reader.hpp"
#include "util/regex.hpp"

namespace deflake::api {
namespace {

using namespace std::chrono_literals;

constexpr auto clock_skew = 60s;
constexpr auto keys_are_fresh = 10min;  // So long may a key that was withdrawn still work.
constexpr auto keys_outlast_outage = 24h;
constexpr auto gap_between_fetches = 2s;  // Anyone can send a token with an unknown key.

// Empty where it is none.
nlohmann::json object_in(std::string_view base64) {
  std::string text;
  absl::WebSafeBase64Unescape({base64.data(), base64.size()}, &text);
  return parse_object(text).value_or(nlohmann::json::object());
}

detectors::Claims as_texts(const nlohmann::json& object) {
  detectors::Claims claims;
  for (const auto& [name, value] : object.items()) {
    if (value.is_number()) claims[name] = value.dump();
    if (value.is_string() && is_plain_text(value.get_ref<const std::string&>())) claims[name] = value;
  }
  return claims;
}

// The library goes by the token's own word for the algorithm, and would take a public key for an HMAC's secret.
bool is_signed_with(const std::string& token, const std::string& key) {
  jwt_t* decoded = nullptr;
  if (jwt_decode(&decoded, token.c_str(), reinterpret_cast<const unsigned char*>(key.data()),
                 static_cast<int>(key.size())) != 0)
    return false;
  const std::unique_ptr<jwt_t, decltype(&jwt_free)> jwt{decoded, jwt_free};
  return jwt_get_alg(decoded) == JWT_ALG_RS256;
}

Result<void> check_times(detectors::Claims& claims, TimePoint now) {
  const auto seconds = [](TimePoint time) { return std::chrono::duration<double>{time.time_since_epoch()}.count(); };
  if (parse_number(claims["exp"]).value_or(0) <= seconds(now - clock_skew))
    return fail(Errc::unauthorised, "The job's token has expired");
  if (parse_number(claims["nbf"]).value_or(0) > seconds(now + clock_skew))
    return fail(Errc::unauthorised, "The job's token is not valid yet. Is the server's clock right?");
  return {};
}

bool is_for(const nlohmann::json& audiences, const std::string& wanted) {
  return std::any_of(audiences.begin(), audiences.end(),
                     [&](const auto& one) { return one == wanted || one == wanted + "/"; });
}

}  // namespace

bool looks_like_job_token(std::string_view token) {
  static const RE2 form{R"(^ey[\w-]+\.[\w-]+\.[\w-]*$)"};
  return finds(form, token);
}

JobTokens::JobTokens(std::vector<JobBinding> bindings) : bindings_{std::move(bindings)} {
  for (const auto& binding : bindings_) keys_.try_emplace(binding.issuer);
}

Result<std::string> JobTokens::key_of(const std::string& issuer, const std::string& id, TimePoint now) {
  auto& keys = keys_.at(issuer);
  const auto known = [&](Duration age) {
    const std::scoped_lock lock{keys.mutex};
    return now - keys.fetched < age && keys.by_id.contains(id) ? keys.by_id.at(id) : "";
  };
  const auto is_down = [&] {
    const std::scoped_lock lock{keys.mutex};
    return !keys.error.empty();
  };
  if (auto key = known(keys_are_fresh); !key.empty()) return key;
  std::unique_lock fetching{keys.fetching, std::try_to_lock};
  if (!fetching) {
    if (auto key = known(keys_outlast_outage); !key.empty() && is_down()) return key;
    fetching.lock();
  }
  if (now >= keys.next_fetch) {
    auto fetched = fetch_issuer_keys(issuer);
    keys.next_fetch = wall_clock() + gap_between_fetches;
    const std::scoped_lock lock{keys.mutex};
    keys.error = fetched ? "" : fetched.error().detail;
    if (fetched) keys.by_id = std::move(*fetched), keys.fetched = now;
  }
  if (auto key = known(keys_outlast_outage); !key.empty()) return key;
  if (!keys.error.empty()) return fail(Errc::unavailable, "The keys of {} cannot be had: {}", issuer, keys.error);
  return fail(Errc::unauthorised, "The job's token names a key that {} does not have", issuer);
}

Result<Identity> JobTokens::identify(const std::string& token, const std::string& project, TimePoint now) {
  const auto parts = split(token, ".");
  auto header = as_texts(object_in(parts.at(0)));
  const auto payload = object_in(parts.at(1));
  auto claims = as_texts(payload);
  auto bindings = bindings_;
  std::erase_if(bindings, [&](const JobBinding& binding) {
    return binding.issuer != claims["iss"] || !is_among(project, {"", binding.project});
  });
  if (bindings.empty())
    return fail(Errc::unauthorised, "This project takes no job tokens from {}. An admin binds it in the config file",
                quote(claims["iss"]));
  if (header["alg"] != "RS256")
    return fail(Errc::unauthorised, "The job's token must be signed with RS256, not {}", quote(header["alg"]));
  const auto key = key_of(bindings.front().issuer, header["kid"], now);
  if (!key) return fail(key.error());
  if (!is_signed_with(token, *key)) return fail(Errc::unauthorised, "The job's token has a wrong signature");
  if (const auto timely = check_times(claims, now); !timely) return fail(timely.error());
  for (const auto& binding : bindings) {
    auto identity = detectors::identity_of_job(binding.system, binding.repository_id, claims);
    if (!identity) continue;
    if (!is_for(payload.value("aud", nlohmann::json{}), binding.audience))
      return fail(Errc::unauthorised, "The job's token must have the audience {}", binding.audience);
    identity->project = binding.project;
    return std::move(*identity);
  }
  return fail(Errc::unauthorised, "The job's repository is not bound to this project");
}

}  // namespace deflake::api
