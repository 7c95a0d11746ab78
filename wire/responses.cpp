#include "wire/responses.hpp"

#include "wire/door.hpp"
#include "wire/writer.hpp"

namespace deflake::wire {

template <class T>
std::string to_json(const T& value, const Links& links) {
  return dump(Writer{links}(value));
}

template std::string to_json(const Decision&, const Links&);
template std::string to_json(const OwnersFile&, const Links&);
template std::string to_json(const ImportResult&, const Links&);
template std::string to_json(const Page<ChannelStatus>&, const Links&);
template std::string to_json(const Voided&, const Links&);
template std::string to_json(const Event&, const Links&);
template std::string to_json(const Page<Event>&, const Links&);
template std::string to_json(const Token&, const Links&);
template std::string to_json(const NewToken&, const Links&);
template std::string to_json(const Page<Token>&, const Links&);
template std::string to_json(const Page<ProjectSummary>&, const Links&);
template std::string to_json(const CommitVerdict&, const Links&);
template std::string to_json(const Page<HeldQuarantine>&, const Links&);
template std::string to_json(const TestMessage&, const Links&);
template std::string to_json(const DisableList&, const Links&);
template std::string to_json(const ListChange&, const Links&);
template std::string to_json(const Listing&, const Links&);
template std::string to_json(const Page<Decision>&, const Links&);
template std::string to_json(const Page<FlakyTest>&, const Links&);
template std::string to_json(const Page<Incident>&, const Links&);
template std::string to_json(const Page<Run>&, const Links&);
template std::string to_json(const Page<Test>&, const Links&);
template std::string to_json(const RunAnswer&, const Links&);
template std::string to_json(const TestDetails&, const Links&);

std::string preview_json(const RunAnswer& answer) {
  auto verdict = Writer{{}}.verdict_of(answer);
  for (auto& failure : verdict["failures"]) failure["test_id"] = failure["incident"] = failure["run"] = nullptr;
  for (auto& finding : verdict["findings"]) finding["test_id"] = finding["run"] = nullptr;
  return dump(Fields{5}
                  .add("trusted", answer.run.by.trusted)
                  .add("counts", counts_json(answer.run.counts))
                  .add("verdict", std::move(verdict))
                  .add("warnings", answer.warnings)
                  .add("leads", answer.leads ? leads_json(*answer.leads) : Json{})
                  .take());
}

std::string problem_json(int status, const std::string& title, const std::string& detail) {
  return dump({{"type", "about:blank"}, {"title", title}, {"status", status}, {"detail", detail}});
}

}  // namespace deflake::wire
