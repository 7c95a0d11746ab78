#include "wire/causes.hpp"
#include "wire/writer.hpp"

namespace deflake::wire {

Json Writer::operator()(const Test& test) const {
  return {{"id", test.id},
          {"url", links_.test(test.id)},
          {"suite", test.suite},
          {"name", test.name},
          {"file", or_null(test.file)},
          {"selector", or_null(test.selector)},
          {"folder", or_null(test.folder)}};
}

Json Writer::operator()(const Sample& sample) const { return {{"message", sample.message}, {"trace", sample.trace}}; }

Json Writer::operator()(const Mismatch& mismatch) const { return mismatch_json(mismatch); }

Json Writer::operator()(const Tolerance& tolerance) const { return tolerance_json(tolerance); }

Json Writer::operator()(const PastFailure& past) const {
  return {{"run", past.failure.run},
          {"time", format_time(past.time)},
          {"commit", past.commit},
          {"platform", past.platform},
          {"variant", or_null(past.failure.variant)},
          {"branch", or_null(past.change.branch)},
          {"pr", or_null(past.change.pr)},
          {"attempts", attempts_json(past.failure.attempts)},
          {"signature", hex(past.failure.signature)},
          {"message", past.failure.message},
          {"mismatch", (*this)(past.failure.mismatch)}};
}

Json Writer::operator()(const TestDetails& details) const {
  auto json = (*this)(details.test);
  json["quarantine"] = (*this)(details.listing);
  json["patterns"] = (*this)(details.patterns);
  json["flakes"] = (*this)(details.flakes);
  json["tolerance"] = (*this)(details.tolerance);
  json["sample"] = (*this)(details.sample);
  json["owners"] = details.owners;
  json["held"] = (*this)(details.held);
  json["merged_into"] = (*this)(details.successor);
  json["merged_from"] = (*this)(details.predecessors);
  json["diagnoses"] = array_of(details.diagnoses, [](const Diagnosis& one) { return json_of(one); });
  json["trials"] = array_of(details.trials, [](const FixTrial& one) { return json_of(one); });
  return json;
}

Json Writer::operator()(const FlakyTest& item) const {
  return {{"test_id", item.test},
          {"suite", item.suite},
          {"name", item.name},
          {"platform", item.platform},
          {"flaky_commits", item.flaky_commits},
          {"failures", item.failures},
          {"passes", item.passes},
          {"last_seen", format_time(item.last_seen)},
          {"disabled", item.disabled},
          {"folder", or_null(item.folder)}};
}

Json Writer::operator()(const Incident& incident) const {
  return {{"id", incident.id},
          {"run", incident.run},
          {"time", format_time(incident.time)},
          {"commit", incident.commit},
          {"platform", incident.platform},
          {"tests", incident.tests},
          {"signature", hex(incident.signature)},
          {"message", incident.message}};
}

}  // namespace deflake::wire
