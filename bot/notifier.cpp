#include "bot/worker.hpp"
#include "detectors/trackers/news.hpp"
#include "service/projects/secrets.hpp"
#include "util/json_fields.hpp"

namespace deflake::bot {
namespace {

using Events = std::vector<JsonFields>;

constexpr std::size_t lines_in_slack = 12;

JsonFields event_of(const Decision& decision, const std::string& pages) {
  using nlohmann::json;
  const auto& test = decision.test;
  return {{"event", name_of(decision.action)},
          {"decision", decision.id},
          {"time", format_time(decision.time)},
          {"quarantine", decision.quarantine ? json(*decision.quarantine) : json{}},
          {"suite", test.suite},
          {"name", test.name},
          {"platform", decision.platform.empty() ? json{} : json(decision.platform)},
          {"reason", decision.reason},
          {"by", decision.by.name},
          {"url", test.id               ? fmt::format("{}/tests/{}", pages, test.id)
                  : decision.quarantine ? fmt::format("{}/disabled/{}", pages, *decision.quarantine)
                                        : pages + "/decisions"}};
}

JsonFields event_of(const PlatformStatus& status, const std::string& pages, TimePoint now) {
  return {{"event", "silent"},
          {"time", format_time(now)},
          {"platform", status.platform},
          {"reason", "Its last run was at " + format_time(status.last_time)},
          {"url", fmt::format("{}/runs/{}", pages, status.last_run)}};
}

std::string webhook_body(const Events& events, const ProjectContext& project) {
  std::vector<std::string> objects(events.size());
  std::ranges::transform(events, objects.begin(), json_object_text);
  return fmt::format(R"({{"project":{},"delivery":"{}","events":[{}]}})", json_text(nlohmann::json(project.name)),
                     service::random_secret().substr(0, 32), join(objects, ","));
}

std::string field_of(const JsonFields& event, std::string_view name) {
  const auto found = std::ranges::find(event, name, &JsonFields::value_type::first);
  return found != event.end() && found->second.is_string() ? found->second.get<std::string>() : "";
}

// In Slack, a mention or a link needs angle brackets, and code needs backticks.
std::string slack_text(const std::string& value, std::size_t limit) {
  auto text = shorten(value, limit);
  std::ranges::replace_if(text, is_control, ' ');
  std::ranges::replace(text, '`', '\'');
  return replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
}

std::string slack_body(const Events& events, const ProjectContext& project) {
  auto text = fmt::format("*<{}|{}>*: {}", project.pages, project.name, count_of(std::ssize(events), "event"));
  for (const auto& event : std::span{events}.first(std::min(events.size(), lines_in_slack))) {
    const auto name = slack_text(field_of(event, "name"), 120);
    const auto platform = slack_text(field_of(event, "platform"), 100);
    text += fmt::format("\n• <{}|{}>{}{}: `{}`", field_of(event, "url"), field_of(event, "event"),
                        name.empty() ? "" : " `" + name + "`", platform.empty() ? "" : " on `" + platform + "`",
                        slack_text(field_of(event, "reason"), 160));
  }
  if (events.size() > lines_in_slack)
    text += fmt::format("\n…and <{}/decisions|{} more>", project.pages, events.size() - lines_in_slack);
  return json_object_text({{"text", text}, {"link_names", false}, {"unfurl_links", false}});
}

class Notifier final : public Worker {
 public:
  Notifier(const ProjectContext& context, const Destination& destination, Sender& its_sender)
      : Worker{context, its_sender, destination.name, "", false}, destination_{destination} {}

  TestMessage send_test_message(Sender& own, const std::string& by) const override {
    const Events events{{{"event", "test"},
                         {"time", format_time(wall_clock())},
                         {"reason", by + " sent this to try the channel"},
                         {"by", by},
                         {"url", project.pages + "/integrations"}}};
    const auto reply = own.send(request_with(body_of(events)));
    return {reply.status / 100 == 2, describe(reply)};
  }

 private:
  std::string body_of(const Events& events) const {
    return destination_.is_slack ? slack_body(events, project) : webhook_body(events, project);
  }

  HttpRequest request_with(const std::string& body) const {
    HttpRequest request{"POST", destination_.url, {}, body};
    if (!destination_.secret.empty())
      request.headers = {"X-Deflake-Signature-256: sha256=" + service::hmac_sha256(destination_.secret, body)};
    return request;
  }

  // The path of the address is a secret, and an error page may repeat it.
  std::string describe(const HttpReply& reply) const {
    const auto& url = destination_.url;
    std::string text{trim(reply.body)};
    for (const auto part : split(std::string_view{url}.substr(std::min(url.find('/', 8), url.size())), "/?&=")) {
      if (part.size() >= 8) text = replace_all(text, part, "…");
    }
    return fmt::format("It answered with status {}{}", reply.status, text.empty() ? "" : ": " + quote(text));
  }

  void plan(Channel& channel, OutboxChange& change, TimePoint now) override {
    const auto news = outbox.news(channel, false);
    Events events;
    for (const auto& decision : news.decisions) {
      if (destination_.events.contains(std::string{name_of(decision.action)}))
        events.push_back(event_of(decision, project.pages));
    }
    if (waiting_ == 0) first_seen_ = now;
    if (std::exchange(waiting_, events.size()) != events.size()) last_seen_ = now;
    if (events.empty() || detectors::is_burst_over(first_seen_, last_seen_, destination_.batch, now)) {
      if (!news.decisions.empty()) channel.last_decision = news.decisions.back().id;
      waiting_ = 0;
    } else {
      events.clear();
    }
    add_silences(events, change, now);
    if (events.empty()) return;
    // The body is fixed now, so that every attempt sends the same one.
    change.added.push_back({TaskKind::message, 0, body_of(events), now, now});
  }

  void add_silences(Events& events, OutboxChange& change, TimePoint now) {
    if (!destination_.events.contains("silent") || now < next_check_) return;
    next_check_ = now + 6 * destination_.batch;
    for (const auto& status : outbox.silent_platforms(now)) {
      const auto note = "silent/" + status.platform;
      if (!detectors::is_silence_news(status.last_time, parse_time(outbox.note(note)))) continue;
      change.notes[note] = format_time(now);
      events.push_back(event_of(status, project.pages, now));
    }
  }

  void perform(const std::vector<Task>& tasks) override {
    if (destination_.is_slack)
      sender.wait(std::min<Duration>(last_sent_ + std::chrono::seconds{1} - wall_clock(), std::chrono::seconds{1}));
    const auto reply = sender.send(request_with(tasks.front().payload));
    last_sent_ = wall_clock();
    if (reply.status / 100 == 2) return void(++sender.deliveries);
    const bool is_this_one = reply.status == 400 || reply.status == 413 || reply.status == 422;
    throw DeliveryError{describe(reply), is_this_one ? DeliveryError::Reach::task : DeliveryError::Reach::channel,
                        reply.retry_time(last_sent_).value_or(TimePoint{})};
  }

  bool keeps_order() const override { return true; }

  const Destination& destination_;
  std::size_t waiting_ = 0;  // The events of the burst so far.
  TimePoint first_seen_;
  TimePoint last_seen_;
  TimePoint next_check_;
  TimePoint last_sent_;
};

}  // namespace

std::unique_ptr<Worker> make_notifier(const ProjectContext& project, const Destination& destination, Sender& sender) {
  return std::make_unique<Notifier>(project, destination, sender);
}

}  // namespace deflake::bot
