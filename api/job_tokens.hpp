#pragma once

#include <mutex>

#include "detectors/trunk/job_claims.hpp"
#include "util/error.hpp"

namespace deflake::api {

// Lets the CI jobs of one repository into a project.
struct JobBinding {
  std::string project;
  detectors::CiSystem system = detectors::CiSystem::github;
  std::string issuer;
  std::string repository_id;
  std::string audience;
};

bool looks_like_job_token(std::string_view token);

// Checks OIDC tokens. It asks only the issuers of its bindings for keys, whatever a token names. Threads may share it.
class JobTokens {
 public:
  explicit JobTokens(std::vector<JobBinding> bindings);

  bool has_bindings() const { return !bindings_.empty(); }
  // An empty `project` is any.
  Result<Identity> identify(const std::string& token, const std::string& project, TimePoint now);

 private:
  struct Keys {
    std::mutex fetching;
    TimePoint next_fetch;  // It belongs to whoever is fetching, who alone changes the rest too.
    std::mutex mutex;
    std::string error;
    std::map<std::string, std::string> by_id;  // In PEM.
    TimePoint fetched;
  };

  Result<std::string> key_of(const std::string& issuer, const std::string& id, TimePoint now);

  std::vector<JobBinding> bindings_;
  std::map<std::string, Keys> keys_;  // By issuer.
};

}  // namespace deflake::api
