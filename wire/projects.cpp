#include "wire/writer.hpp"

namespace deflake::wire {

Json Writer::operator()(const ProjectSummary& project) const {
  return {{"name", project.name},
          {"runs", project.runs},
          {"last_run", or_null(project.last_run)},
          {"disabled", project.disabled},
          {"held", project.held}};
}

Json Writer::operator()(const Token& token) const {
  return {{"id", token.id},
          {"name", token.name},
          {"project", or_null(token.project)},
          {"role", name_of(token.role)},
          {"created", format_time(token.created)},
          {"by", token.made_by},
          {"revoked", or_null(token.revoked)}};
}

Json Writer::operator()(const NewToken& made) const { return joined((*this)(made.token), {{"token", made.secret}}); }

Json Writer::operator()(const OwnersFile& file) const {
  return {{"rules", file.rules}, {"root", or_null(file.root)}, {"warnings", file.warnings}, {"content", file.content}};
}

Json Writer::operator()(const ChannelStatus& status) const {
  const auto& channel = status.channel;
  return {{"name", channel.name},
          {"failing", status.is_failing()},
          {"waiting", status.waiting},
          {"lag_seconds", status.lag.count() / 1000},
          {"paused_until", channel.failures > 0 ? Json(format_time(channel.paused_until)) : Json{}},
          {"last_success", or_null(channel.last_success)},
          {"last_delivery", or_null(status.last_delivery)},
          {"last_error", or_null(channel.last_error)},
          {"last_error_time", or_null(channel.last_error_time)}};
}

Json Writer::operator()(const TestMessage& message) const {
  return {{"delivered", message.delivered}, {"answer", message.answer}};
}

Json Writer::operator()(const Voided& voided) const {
  return {{"runs", voided.runs}, {"dry_run", voided.dry_run}, {"decisions", (*this)(voided.decisions)}};
}

Json Writer::operator()(const Event& event) const {
  return {{"event", name_of(event.kind)},
          {"time", format_time(event.time)},
          {"project", or_null(event.project)},
          {"by", event.by},
          {"reason", event.reason}};
}

}  // namespace deflake::wire
