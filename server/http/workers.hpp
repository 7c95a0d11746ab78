#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace deflake::server {

// Threads, of which one project takes only so many at a time. A project that waits for its lock leaves the rest free.
class Workers {
 public:
  Workers(std::size_t threads, std::size_t per_project) : per_project_{per_project}, pool_{threads} {}

  void post(const std::string& project, std::function<void()> work) {
    const std::scoped_lock lock{mutex_};
    auto& queue = queues_[project];
    if (queue.running == per_project_) return queue.waiting.push_back(std::move(work));
    ++queue.running;
    start(project, std::move(work));
  }

  void join() { pool_.join(); }

 private:
  struct Queue {
    std::size_t running = 0;
    std::deque<std::function<void()>> waiting;
  };

  void start(const std::string& project, std::function<void()> work) {
    boost::asio::post(pool_, [this, project, work = std::move(work)] {
      work();
      const std::scoped_lock lock{mutex_};
      auto& queue = queues_.at(project);
      if (!queue.waiting.empty()) {
        start(project, std::move(queue.waiting.front()));
        queue.waiting.pop_front();
      } else if (--queue.running == 0) {
        queues_.erase(project);
      }
    });
  }

  std::size_t per_project_;
  std::mutex mutex_;
  std::map<std::string, Queue> queues_;
  boost::asio::thread_pool pool_;
};

}  // namespace deflake::server
