#pragma once

#include <memory>
#include <mutex>

#include "api/http.hpp"

namespace deflake::api {

// A double click sends a form twice. The second gets the answer of the first, if that was good.
class SentForms {
 public:
  Response answer_once(const std::string& key, TimePoint now, const std::function<Response()>& answer) {
    const auto sent = entry_for(key, now);
    const std::lock_guard turn{sent->mutex};
    if (sent->response) return *sent->response;
    auto response = answer();
    if (response.status < 400) sent->response = response;
    return response;
  }

 private:
  struct Sent {
    TimePoint time;
    std::mutex mutex;
    std::optional<Response> response;
  };

  std::shared_ptr<Sent> entry_for(const std::string& key, TimePoint now) {
    const std::lock_guard lock{mutex_};
    std::erase_if(sent_, [&](const auto& entry) { return now - entry.second->time > std::chrono::minutes{1}; });
    auto& sent = sent_[key];
    if (!sent) (sent = std::make_shared<Sent>())->time = now;
    return sent;
  }

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Sent>> sent_;
};

}  // namespace deflake::api
