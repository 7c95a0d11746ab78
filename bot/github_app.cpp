#include "bot/github_app.hpp"

#include <algorithm>
#include <chrono>
#include <memory>

#include <nlohmann/json.hpp>
#include <openssl/evp.h>
#include <openssl/pem.h>

namespace deflake::bot {
namespace {

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

std::string base64url(std::string bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(bytes), static_cast<int>(bytes.size())));
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

}  // namespace

std::optional<std::string> app_token(const std::string& app_id, const std::string& key, TimePoint now) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> pem{BIO_new_mem_buf(key.data(), static_cast<int>(key.size())),
                                                      BIO_free};
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> rsa{
      PEM_read_bio_PrivateKey(pem.get(), nullptr, no_password, nullptr), EVP_PKEY_free};
  if (!rsa || EVP_PKEY_base_id(rsa.get()) != EVP_PKEY_RSA) return std::nullopt;

  // It starts a minute early for the sake of GitHub's clock, and may last ten.
  const auto seconds = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  const nlohmann::json claims{{"iat", seconds - 60}, {"exp", seconds + 480}, {"iss", app_id}};
  auto token = base64url(R"({"alg":"RS256","typ":"JWT"})") + "." + base64url(claims.dump());

  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  std::string signature(EVP_PKEY_size(rsa.get()), '\0');
  auto size = signature.size();
  if (EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, rsa.get()) != 1 ||
      EVP_DigestSign(context.get(), bytes_of(signature), &size, bytes_of(token), token.size()) != 1) {
    return std::nullopt;
  }
  return token + "." + base64url(signature.substr(0, size));
}

}  // namespace deflake::bot
