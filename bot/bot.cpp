#include "bot/bot.hpp"

#include <thread>

#include <spdlog/spdlog.h>

#include "bot/worker.hpp"

namespace deflake::bot {
namespace {

constexpr Duration idle_pause{200};

// Workers that take turns on one thread.
struct Lane {
  explicit Lane(const std::stop_token& stop) : sender{stop} {}

  void run() {
    try {
      for (;;) {
        bool busy = false;
        for (const auto& worker : workers) busy |= step(*worker);
        sender.wait(busy ? Duration{} : idle_pause);
      }
    } catch (const Stopped&) {
      return;  // Whatever was under way is still in its queue.
    }
  }

  bool step(Worker& worker) const {
    try {
      return worker.step();
    } catch (const std::exception& error) {
      spdlog::error("project {}: outgoing work has to wait: {}", worker.project.name, error.what());
      sender.wait(std::chrono::seconds{5});
      return false;
    }
  }

  Sender sender;
  std::vector<std::unique_ptr<Worker>> workers;
};

}  // namespace

struct Bot::State {
  const Config& config;
  std::stop_source stop;
  std::map<std::string, Lane> lanes;
  std::map<std::pair<std::string, std::string>, const Worker*> channels;  // By project and name.
  std::vector<std::jthread> threads;
};

std::vector<std::pair<std::string, std::string>> channels_of(const Config& config) {
  std::vector<std::pair<std::string, std::string>> channels;
  for (const auto& [project, its] : config) {
    if (its.tracker) channels.emplace_back(project, tracker_channel);
    if (its.code) channels.emplace_back(project, code_channel);
    for (const auto& destination : its.destinations) channels.emplace_back(project, destination.name);
  }
  return channels;
}

std::map<std::string, service::ForgeFacts> forge_facts_of(const Config& config) {
  std::map<std::string, service::ForgeFacts> facts;
  for (const auto& [project, its] : config) {
    const auto& code = its.code ? its.code : its.tracker;
    facts[project] = {its.tracker ? its.tracker->policy.issues_url : "", code && code->posts_statuses};
  }
  return facts;
}

Bot::Bot(const service::Service& service, const Config& config, const std::string& address)
    : state_{new State{config}} {
  const auto lane_for = [&](const std::string& key) -> Lane& {
    return state_->lanes.try_emplace(key, state_->stop.get_token()).first->second;
  };
  for (const auto& [project, its] : config) {
    const ProjectContext context{service, project, fmt::format("{}/projects/{}", address, project)};
    for (const auto& [name, forge] : {std::pair{tracker_channel, &its.tracker}, std::pair{code_channel, &its.code}}) {
      if (!*forge) continue;
      auto& lane = lane_for("tracker " + (*forge)->api_url);
      state_->channels[{project, name}] = lane.workers.emplace_back(make_tracker(context, **forge, lane.sender)).get();
    }
    for (const auto& destination : its.destinations) {
      auto& lane = lane_for(destination.url);
      state_->channels[{project, destination.name}] =
          lane.workers.emplace_back(make_notifier(context, destination, lane.sender)).get();
    }
  }
}

void Bot::start() {
  for (auto& [key, lane] : state_->lanes) state_->threads.emplace_back(&Lane::run, &lane);
}

Bot::~Bot() { state_->stop.request_stop(); }

Result<void> Bot::take_webhook(const service::Call& call, const HttpHeaders& headers, const std::string& body) const {
  const auto tracker = state_->channels.find({call.project, tracker_channel});
  if (tracker == state_->channels.end() || state_->config.at(call.project).tracker->webhook_secret.empty())
    return fail(Errc::not_found, "Project {} has no tracker with a webhook_secret", quote(call.project));
  return bot::take_webhook(tracker->second->outbox, *state_->config.at(call.project).tracker, headers, body, call.now);
}

Result<TestMessage> Bot::send_test_message(const service::Call& call, const std::string& channel) const {
  const auto found = state_->channels.find({call.project, channel});
  if (found == state_->channels.end())
    return fail(Errc::not_found, "Project {} has no channel {}", quote(call.project), quote(channel));
  Sender sender{state_->stop.get_token(), std::chrono::seconds{15}};
  TestMessage message;
  try {
    message = found->second->send_test_message(sender, call.actor.name);
  } catch (const Stopped&) {
    message.answer = "The server is stopping";
  } catch (const std::exception& error) {
    message.answer = error.what();
  }
  if (message.delivered) found->second->outbox.change({.delivered = call.now});
  return message;
}

}  // namespace deflake::bot
