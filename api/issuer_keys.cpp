#include "api/issuer_keys.hpp"

#include <cstdlib>

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>
#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include "util/http.hpp"
#include "util/text.hpp"

namespace deflake::api {
namespace {

constexpr int fewest_bits = 2048;

template <class T, class Free>
std::unique_ptr<T, Free> owning(T* pointer, Free free) {
  return {pointer, free};
}

auto number_in(const std::string& base64) {
  std::string bytes;
  absl::WebSafeBase64Unescape(base64, &bytes);
  return owning(
      BN_bin2bn(reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size()), nullptr),
      BN_free);
}

// Empty unless they make a sound key.
std::string public_key(const std::string& modulus, const std::string& exponent) {
  const auto n = number_in(modulus);
  const auto e = number_in(exponent);
  const auto builder = owning(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, n.get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, e.get());
  const auto parameters = owning(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const auto context = owning(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* made = nullptr;
  if (BN_num_bits(n.get()) < fewest_bits || EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1)
    return "";
  const auto key = owning(made, EVP_PKEY_free);
  const auto text = owning(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_PUBKEY(text.get(), key.get());
  char* start = nullptr;
  const auto size = BIO_get_mem_data(text.get(), &start);
  return {start, static_cast<std::size_t>(size)};
}

Result<nlohmann::json> fetch_object(const std::string& url) {
  const HttpOptions options{.timeout = std::chrono::seconds{4}, .largest_reply = std::size_t{1} << 20};
  const auto reply = HttpClient{options}.send({"GET", url});
  if (!reply) return fail(Errc::unavailable, "{}", reply.error().summary);
  auto object = nlohmann::json::parse(reply->body, nullptr, false);
  if (reply->status != 200 || !object.is_object())
    return fail(Errc::unavailable, "{} gave status {} and no JSON object", url, reply->status);
  return object;
}

}  // namespace

Result<std::map<std::string, std::string>> fetch_issuer_keys(const std::string& issuer) try {
  const auto discovery = fetch_object(issuer + "/.well-known/openid-configuration");
  if (!discovery) return fail(discovery.error());
  const auto address = discovery->value("jwks_uri", "");
  const auto origin = issuer.substr(0, issuer.find('/', issuer.find("://") + 3));
  if (discovery->value("issuer", "") != issuer || !address.starts_with(origin + "/"))
    return fail(Errc::unavailable, "its discovery document names another issuer, or keys on another host");
  const auto set = fetch_object(address);
  if (!set) return fail(set.error());
  std::map<std::string, std::string> keys;
  for (const auto& key : set->at("keys")) {
    if (key.value("kty", "") != "RSA" || key.value("use", "sig") != "sig") continue;
    if (auto pem = public_key(key.at("n"), key.at("e")); !pem.empty()) keys[key.value("kid", "")] = std::move(pem);
  }
  return keys;
} catch (const nlohmann::json::exception&) {
  return fail(Errc::unavailable, "its keys are not in the form of a JWK set");
}

}  // namespace deflake::api
