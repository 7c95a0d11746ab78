#include "bot/notifier.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "service/projects/secrets.hpp"
#include "util/json.hpp"
#include "util/names.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

using OrderedJson = nlohmann::ordered_json;

constexpr std::size_t lines_in_slack = 12;
constexpr int longest_burst = 6;  // In units of the destination's batch time.

OrderedJson event_of(const Decision& decision, const std::string& pages) {
  const auto& test = decision.test;
  return {{"event", name_of(decision.action)},
          {"decision", decision.id},
          {"time", format_time(decision.time)},
          {"quarantine", decision.quarantine ? OrderedJson(*decision.quarantine) : OrderedJson{}},
          {"suite", test.suite},
          {"name", test.name},
          {"platform", decision.platform.empty() ? OrderedJson{} : OrderedJson(decision.platform)},
          {"reason", decision.reason},
          {"by", decision.by.name},
          {"url", !test.id ? fmt::format("{}/disabled/{}", pages, decision.quarantine.value_or(QuarantineId{}))
                           : fmt::format("{}/tests/{}", pages, test.id)}};
}

OrderedJson event_of(const PlatformStatus& status, const std::string& pages, TimePoint now) {
  return {{"event", "silent"},
          {"time", format_time(now)},
          {"platform", status.platform},
          {"reason", "Its last run was at " + format_time(status.last_time)},
          {"url", fmt::format("{}/runs/{}", pages, status.last_run)}};
}

// In Slack, a mention or a link needs angle brackets, and code needs backticks.
std::string slack_text(const OrderedJson& value, std::size_t limit) {
  auto text = shorten(value.is_string() ? value.get<std::string>() : "", limit);
  std::ranges::replace_if(
      text, [](char c) { return is_control(c); }, ' ');
  std::ranges::replace(text, '`', '\'');
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

OrderedJson slack_message(const OrderedJson& events, const Workplace& place) {
  auto text = fmt::format("*<{}|{}>*: {}", place.pages, place.project, count_of(std::ssize(events), "event"));
  for (std::size_t index = 0; index < std::min(events.size(), lines_in_slack); ++index) {
    const auto& event = events[index];
    const auto name = slack_text(event.value("name", OrderedJson{}), 120);
    const auto platform = slack_text(event.at("platform"), 100);
    text += fmt::format("\n• <{}|{}>{}{}: `{}`", event.at("url").get<std::string>(),
                        event.at("event").get<std::string>(), name.empty() ? "" : " `" + name + "`",
                        platform.empty() ? "" : " on `" + platform + "`", slack_text(event.at("reason"), 160));
  }
  if (events.size() > lines_in_slack)
    text += fmt::format("\n…and <{}/decisions|{} more>", place.pages, events.size() - lines_in_slack);
  return {{"text", text}, {"link_names", false}, {"unfurl_links", false}};
}

class Notifier final : public Worker {
 public:
  Notifier(Workplace workplace, const Destination& destination, Http& http)
      : Worker{std::move(workplace), destination.name, "", false}, destination_{destination}, http_{http} {}

 private:
  void plan(Channel& channel, OutboxChange& change, TimePoint now) override {
    const auto news = outbox.news(channel, false);
    auto events = OrderedJson::array();
    for (const auto& decision : news.decisions) {
      if (destination_.events.contains(std::string{name_of(decision.action)}))
        events.push_back(event_of(decision, place.pages));
    }
    if (events.empty() || burst_is_over(events.size(), now)) {
      if (!news.decisions.empty()) channel.last_decision = news.decisions.back().id;
      waiting_ = 0;
    } else {
      events.clear();
    }
    add_silences(events, change, now);
    if (events.empty()) return;
    // The body is fixed now, so that every attempt sends the same one.
    const auto body = destination_.is_slack ? slack_message(events, place)
                                            : OrderedJson{{"project", place.project},
                                                          {"delivery", service::random_secret().substr(0, 32)},
                                                          {"events", events}};
    change.added.push_back({TaskKind::message, 0, json_text(body), now, now});
  }

  bool burst_is_over(std::size_t events, TimePoint now) {
    if (waiting_ == 0) first_seen_ = now;
    if (std::exchange(waiting_, events) != events) last_seen_ = now;
    return now - last_seen_ >= destination_.batch || now - first_seen_ >= longest_burst * destination_.batch;
  }

  // A platform is told of again only once it has had a run since.
  void add_silences(OrderedJson& events, OutboxChange& change, TimePoint now) {
    if (!destination_.events.contains("silent") || now < next_check_) return;
    next_check_ = now + 6 * destination_.batch;
    for (const auto& status : outbox.silent_platforms(now)) {
      const auto note = "silent/" + status.platform;
      const auto told = parse_time(outbox.note(note));
      if (told && status.last_time <= *told) continue;
      change.notes[note] = format_time(now);
      events.push_back(event_of(status, place.pages, now));
    }
  }

  void perform(const std::vector<Task>& tasks) override {
    HttpRequest request{"POST", destination_.url, {}, tasks.front().payload};
    if (!destination_.secret.empty())
      request.headers = {"X-Deflake-Signature-256: sha256=" + service::hmac_sha256(destination_.secret, request.body)};
    if (destination_.is_slack)
      http_.wait(std::min<Duration>(last_sent_ + std::chrono::seconds{1} - wall_clock(), std::chrono::seconds{1}));
    const auto reply = http_.send(request);
    last_sent_ = wall_clock();
    if (reply.status / 100 == 2) return;
    const bool is_this_one = reply.status == 400 || reply.status == 413 || reply.status == 422;
    throw Trouble{fmt::format("It answered with status {}", reply.status),
                  is_this_one ? Trouble::Reach::task : Trouble::Reach::channel,
                  reply.retry_time(last_sent_).value_or(TimePoint{})};
  }

  bool keeps_order() const override { return true; }

  const Destination& destination_;
  Http& http_;
  std::size_t waiting_ = 0;  // The events of the burst so far.
  TimePoint first_seen_;
  TimePoint last_seen_;
  TimePoint next_check_;
  TimePoint last_sent_;
};

}  // namespace

std::unique_ptr<Worker> make_notifier(Workplace place, const Destination& destination, Http& http) {
  return std::make_unique<Notifier>(std::move(place), destination, http);
}

}  // namespace deflake::bot
