#include "bot/events.hpp"
#include "bot/owner_work.hpp"
#include "detectors/trackers/news.hpp"
#include "insights/owners.hpp"
#include "service/projects/secrets.hpp"
#include "service/trackers/owner_news.hpp"

namespace deflake::bot {
namespace {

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
    auto events = events_of(news.decisions);
    if (waiting_ == 0) first_seen_ = now;
    if (std::exchange(waiting_, events.size()) != events.size()) last_seen_ = now;
    if (events.empty() || detectors::is_burst_over(first_seen_, last_seen_, destination_.batch, now)) {
      if (!news.decisions.empty()) channel.last_decision = news.decisions.back().id;
      waiting_ = 0;
    } else {
      events.clear();
    }
    if (now >= next_check_) {
      next_check_ = now + 6 * destination_.batch;
      if (wants("silent")) add_silences(events, change, now);
      if (wants("owned")) add_new_owners(events, change, now);
    }
    if (!events.empty()) add_message(events, change, now);
    if (wants("digest"))
      add_digests(news.project_time, news.decisions.empty() ? channel.last_decision : news.decisions.back().id, change,
                  now);
  }

  // The body is fixed now, so that every attempt sends the same one.
  void add_message(const Events& events, OutboxChange& change, TimePoint now) const {
    change.added.push_back({TaskKind::message, 0, body_of(events), now, now});
  }

  bool wants(std::string_view event) const { return destination_.events.contains(std::string{event}); }

  bool is_for_us(const Owners& owners) const {
    return destination_.owners.empty() || std::ranges::any_of(destination_.owners, [&](const std::string& own) {
             return insights::is_owned_by(owners, own);
           });
  }

  Events events_of(std::vector<Decision> decisions) const {
    std::erase_if(decisions, [&](const Decision& decision) { return !wants(name_of(decision.action)); });
    std::vector<Test> tests(decisions.size());
    std::ranges::transform(decisions, tests.begin(), &Decision::test);
    const auto owners = service::owners_of_tests(project.service, project.call(), tests);
    Events events;
    for (std::size_t index = 0; index < decisions.size(); ++index) {
      if (is_for_us(owners[index])) events.push_back(decision_event(decisions[index], owners[index], project.pages));
    }
    return events;
  }

  void add_new_owners(Events& events, OutboxChange& change, TimePoint now) const {
    for (const auto& listing : take_new_owners(project, outbox, change)) {
      if (is_for_us(*listing.owners)) events.push_back(owned_event(listing, project.pages, now));
    }
  }

  // With the first run of a week, one message for each owner.
  void add_digests(TimePoint project_time, DecisionId last, OutboxChange& change, TimePoint now) const {
    const auto note = outbox.note("digest");
    const auto told = split(note, " ");  // The week and the decision that the last one ended with.
    const auto week = detectors::week_of(project_time);
    if (project_time == TimePoint{} || (!told.empty() && week <= parse_integer(told.at(0)))) return;
    change.notes["digest"] = fmt::format("{} {}", week, told.empty() ? outbox.channel().last_decision : last);
    if (told.empty()) return;
    const auto digests =
        service::weekly_digests(project.service, project.call(), DecisionId{parse_integer(told.at(1)).value()}, last);
    for (const auto& [owner, digest] : digests.by_owner) {
      if (is_for_us(owner == "none" ? Owners{} : Owners{owner}))
        add_message({digest_event(owner, digest, project.pages, now)}, change, now);
    }
  }

  void add_silences(Events& events, OutboxChange& change, TimePoint now) const {
    for (const auto& status : outbox.silent_platforms(now)) {
      const auto note = "silent/" + status.platform;
      if (!detectors::is_silence_news(status.last_time, parse_time(outbox.note(note)))) continue;
      change.notes[note] = format_time(now);
      events.push_back(silence_event(status, project.pages, now));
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
