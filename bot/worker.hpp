#pragma once

#include "bot/config.hpp"
#include "bot/sender.hpp"
#include "service/trackers/outbox.hpp"

namespace deflake::bot {

// The project that a channel works for.
struct ProjectContext {
  const service::Service& service;
  std::string name;
  std::string pages;  // The address of the project's pages.

  service::Call call(const std::string& by = service::rules.name) const { return {name, {by, true}, wall_clock()}; }
};

// Works through one channel's queue. It turns news into tasks, does them in order, and waits ever longer after
// errors. A task leaves the queue only once it is done, so it may be done twice and must allow for that.
class Worker {
 public:
  Worker(const ProjectContext& context, Sender& its_sender, std::string name, std::string note_prefix,
         bool from_the_start);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  // Does a little, and returns whether there may be more to do at once.
  bool step();

  // Any thread may call this, with a sender of its own. `by` has asked for it.
  virtual TestMessage send_test_message(Sender& own, const std::string& by) const = 0;

  const ProjectContext project;
  Sender& sender;
  service::Outbox outbox;

 private:
  // Adds tasks for the news, and moves `channel` past as much of it as that covers.
  virtual void plan(Channel& channel, OutboxChange& change, TimePoint now) = 0;
  // Work that is in no queue. Returns whether there was any.
  virtual bool look_around(TimePoint /*now*/) { return false; }
  // The first of them, with those that can be done along with it.
  virtual std::vector<Task> choose(const std::vector<Task>& due) { return {due.front()}; }
  virtual void perform(const std::vector<Task>& tasks) = 0;
  // Else a task that fails again and again lets others go first.
  virtual bool keeps_order() const { return false; }

  bool work(std::vector<Task>& tasks, TimePoint now);
  void note_error(const DeliveryError& error, const Channel& channel, const std::vector<Task>& tasks) const;
};

// The channel to one webhook or Slack address, in notifier.cpp. `destination` and `sender` must outlive it.
std::unique_ptr<Worker> make_notifier(const ProjectContext& project, const Destination& destination, Sender& sender);

// The channel to a project's issue tracker or the host of its code, in tracker.cpp. `config` and `sender` must outlive
// it.
std::unique_ptr<Worker> make_tracker(const ProjectContext& project, const TrackerConfig& config, Sender& sender);

// A webhook only says which issue to look at, so one that is replayed or late does no harm. Any thread may call this.
Result<void> take_webhook(const service::Outbox& outbox, const TrackerConfig& config, const HttpHeaders& headers,
                          const std::string& body, TimePoint now);

}  // namespace deflake::bot
