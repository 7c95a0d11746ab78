#pragma once

#include "model/flakes/flaky_test.hpp"
#include "model/insights/test_details.hpp"
#include "model/page.hpp"
#include "model/projects/project.hpp"
#include "model/pytorch/list.hpp"
#include "model/quarantine/requests.hpp"
#include "model/trackers/outbox.hpp"
#include "model/verdicts/commit_verdict.hpp"
#include "model/verdicts/verdict.hpp"
#include "wire/json.hpp"

namespace deflake::wire {

// Makes the JSON of each type that an answer holds.
class Writer {
 public:
  explicit Writer(const Links& links) : links_{links} {}

  template <class T>
  Json operator()(const std::vector<T>& items) const {
    return array_of(items, *this);
  }

  template <class T>
  Json operator()(const std::optional<T>& item) const {
    return item ? (*this)(*item) : Json{};
  }

  template <class T>
  Json operator()(const Page<T>& page) const {
    return Fields{2}.add("items", (*this)(page.items)).add("next", or_null(page.next)).take();
  }

  // In projects.cpp.
  Json operator()(const ProjectSummary& project) const;
  Json operator()(const Token& token) const;
  Json operator()(const NewToken& made) const;
  Json operator()(const OwnersFile& file) const;
  Json operator()(const ChannelStatus& status) const;
  Json operator()(const TestMessage& message) const;
  Json operator()(const Voided& voided) const;
  Json operator()(const Event& event) const;

  // In flakes.cpp.
  Json operator()(const Test& test) const;
  Json operator()(const Sample& sample) const;
  Json operator()(const Mismatch& mismatch) const;
  Json operator()(const Tolerance& tolerance) const;
  Json operator()(const PastFailure& past) const;
  Json operator()(const TestDetails& details) const;
  Json operator()(const FlakyTest& item) const;
  Json operator()(const Incident& incident) const;

  // In quarantine.cpp.
  Json operator()(const ImportResult& result) const;
  Json operator()(const Progress& progress) const;
  Json operator()(const HeldQuarantine& held) const;
  Json operator()(const Listing& listing, const std::string& platform = "") const;
  Json operator()(const DisableList& list) const;
  Json operator()(const ListChange& change) const;
  Json operator()(const Decision& decision) const;

  // In runs.cpp.
  Json operator()(const LeftOut& left_out) const;
  Json operator()(const JobVerdict& job) const;
  Json operator()(const CommitVerdict& verdict) const;
  Json operator()(const JudgedFailure& judged) const;
  Json operator()(const ProofNote& note) const;
  Json operator()(const FileTotals& totals) const;
  Json operator()(const Run& run) const;
  Json verdict_of(const RunAnswer& answer) const;
  Json operator()(const RunAnswer& answer) const;

 private:
  const Links& links_;
};

}  // namespace deflake::wire
