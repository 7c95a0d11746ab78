#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

namespace deflake::api {

// Disable lists as they were last sent. A version of a list never changes, so none of them can be stale.
class ListCache {
 public:
  // `key` holds all else that the text depends on.
  std::shared_ptr<const std::string> find(const std::string& key, std::int64_t version) const {
    const std::scoped_lock lock{mutex_};
    const auto found = texts_.find(key);
    return found != texts_.end() && found->second.first == version ? found->second.second : nullptr;
  }

  void keep(const std::string& key, std::int64_t version, const std::string& text) {
    const std::scoped_lock lock{mutex_};
    if ((bytes_ += key.size() + text.size()) > most_bytes) {
      texts_.clear();
      bytes_ = 0;
    }
    texts_[key] = {version, std::make_shared<const std::string>(text)};
  }

 private:
  static constexpr std::size_t most_bytes = std::size_t{32} << 20;

  mutable std::mutex mutex_;
  std::map<std::string, std::pair<std::int64_t, std::shared_ptr<const std::string>>> texts_;
  std::size_t bytes_ = 0;  // Kept since it was last emptied.
};

}  // namespace deflake::api
