#include "service/trackers/issues.hpp"

#include "detectors/quarantine/life_cycle.hpp"
#include "model/pytorch/naming.hpp"
#include "service/causes/trials.hpp"
#include "service/quarantine/by_hand.hpp"
#include "service/quarantine/changes.hpp"
#include "storage/insights/days.hpp"
#include "storage/quarantine/quarantines.hpp"
#include "storage/runs/tests.hpp"
#include "storage/trackers/job_issues.hpp"
#include "util/regex.hpp"

namespace deflake::service {
namespace {

bool belongs_to(const Listing& listing, const IssueLink& issue) {
  return listing.issue == issue.number &&
         (listing.issue_url.empty() || equals_ignoring_case(listing.issue_url, issue.url));
}

std::vector<Listing> listings_of(Transaction& db, const IssueLink& issue) {
  auto listings = *storage::current_listings(db);
  std::erase_if(listings, [&](const Listing& listing) { return !belongs_to(listing, issue); });
  return listings;
}

// A test that has run under this very name is meant as it is. Any other that is named as PyTorch's are is matched so.
Result<Quarantine> quarantine_named(Transaction& db, Test wanted, std::vector<std::string>& remarks) {
  static const RE2 python{R"(^[\w.]+$)"};
  const auto in_main = std::string{main_module} + wanted.suite;
  const auto as_pytorch = Test{.suite = contains(wanted.suite, ".") ? wanted.suite : in_main, .name = wanted.name};
  const auto matching = storage::tests_matching_as_pytorch(db, as_pytorch);
  const auto is_protected = [&](const Test& test) { return db.project.settings.protects(test); };
  if (!matching.empty() && std::ranges::all_of(matching, is_protected))
    return fail(Errc::conflict, "{} matches the project's setting 'never_disable'", quote(wanted.name));
  if (auto earlier = storage::quarantine_of_pytorch_test(db, as_pytorch); earlier.listing.id) return earlier;
  if (storage::find_test(db, in_main, wanted.name)) wanted.suite = in_main;
  if (storage::find_test(db, wanted.suite, wanted.name) || !wanted.name.starts_with("test_") ||
      !finds(python, wanted.suite))
    return quarantine_for(db, {.test = wanted}, remarks);
  if (matching.empty()) remarks.push_back(fmt::format("No run has had a test that matches {} yet", quote(wanted.name)));
  return storage::quarantine_of_pytorch_test(db, as_pytorch);
}

class Editor {
 public:
  Editor(Transaction& db, const Call& call, const IssueLink& issue)
      : db_{db}, call_{call}, issue_{issue}, own_{listings_of(db, issue)} {}

  void apply(const detectors::ClaimEdit& edit) {
    const Test test{.suite = edit.name.second, .name = edit.name.first};
    bool first = true;
    for (const auto& listing : own_) {
      if (detectors::name_in_issues(listing.test, listing.match) != edit.name) continue;
      change(storage::find_quarantine(db_, listing.id).value(), edit, std::exchange(first, false));
    }
    if (!first || !edit.after || edit.after == edit.before) return;
    const auto pattern = detectors::pattern_named(edit.name);
    if (pattern == TestPattern{}) return void(remarks.emplace_back("That pattern would disable every test"));
    auto quarantine = pattern ? storage::quarantine_of_pattern(db_, *pattern) : quarantine_named(db_, test, remarks);
    if (!quarantine) return remarks.push_back(quarantine.error().detail);
    auto& listing = quarantine->listing;
    if (quarantine->from_settings && listing.is_open())
      return void(remarks.emplace_back("The settings keep that pattern disabled"));
    if (listing.is_open() && listing.issue) {
      remarks.push_back(fmt::format("{} already has issue {}, which stays the one to edit and to close",
                                    quote(test.name), *listing.issue));
    } else {
      listing.issue = issue_.number;
      listing.issue_url = issue_.url;
    }
    change(std::move(*quarantine), {edit.name, std::nullopt, edit.after, true}, true);
  }

  std::vector<std::string> remarks;

 private:
  // Where two entries stand for one line, both lose what it lost, and only the first gains.
  void change(Quarantine quarantine, const detectors::ClaimEdit& edit, bool gains) {
    const auto wanted = detectors::after_edit(quarantine.listing, edit.before, edit.after, gains, !edit.only_adds);
    const auto reason = fmt::format("{} in issue {}",
                                    !wanted                        ? "Enabled"
                                    : quarantine.listing.is_open() ? "Changed"
                                                                   : "Disabled",
                                    issue_.number);
    auto decisions = detectors::list_exactly(quarantine, wanted, reason, release_mark(db_.project), call_.now);
    for (auto& decision : decisions) decision.evidence["issue"] = issue_.number;
    save_and_log(db_, quarantine, std::move(decisions), {call_.actor, call_.now});
  }

  Transaction& db_;
  const Call& call_;
  const IssueLink& issue_;
  std::vector<Listing> own_;
};

// The bot's projects exist, so only the database can fail these two.
template <class Read>
auto read(const Service& service, const Call& call, Read work) {
  return read_project<std::invoke_result_t<Read, Transaction&>>(service, call, work).value();
}

template <class Write>
void write(const Service& service, const Call& call, Write work) {
  write_project<bool>(service, call, Missing::refuse, [&](Transaction& db) {
    work(db);
    return true;
  }).value();
}

}  // namespace

std::vector<std::string> apply_edits(const Service& service, const Call& call, const IssueLink& issue,
                                     const std::vector<detectors::ClaimEdit>& edits) {
  std::vector<std::string> remarks;
  write(service, call, [&](Transaction& db) {
    Editor editor{db, call, issue};
    for (const auto& edit : edits) editor.apply(edit);
    remarks = std::move(editor.remarks);
  });
  return remarks;
}

MergeClaim take_claim_of_merge(const Service& service, const Call& call, const IssueLink& issue) {
  MergeClaim claim;
  write(service, call, [&](Transaction& db) { claim = weigh_claim_of_merge(db, call, listings_of(db, issue)); });
  return claim;
}

void link_issue(const Service& service, const Call& call, const IssueLink& issue,
                const std::set<QuarantineId>& entries) {
  write(service, call, [&](Transaction& db) {
    for (const auto id : entries) {
      auto quarantine = storage::find_quarantine(db, id).value();
      quarantine.listing.issue = issue.number;
      quarantine.listing.issue_url = issue.url;
      storage::save_quarantine(db, quarantine);
    }
  });
}

void move_issue_links(Transaction& db, const std::string& from, const std::string& to) {
  for (QuarantineId id{1}; id <= db.project.last_quarantine; ++id) {
    auto quarantine = storage::find_quarantine(db, id);
    const auto number = quarantine && quarantine->listing.issue ? std::to_string(*quarantine->listing.issue) : "";
    if (number.empty() || !equals_ignoring_case(quarantine->listing.issue_url, from + number)) continue;
    quarantine->listing.issue_url = to + number;
    storage::save_quarantine(db, *quarantine);
  }
  for (const auto state : {JobState::unstable, JobState::disabled}) {
    for (auto job : storage::job_issues(db, state)) {
      if (job.url != from + std::to_string(job.number)) continue;
      job.url = to + std::to_string(job.number);
      storage::delete_job_issue(db, job.number);
      storage::insert_job_issue(db, job);
    }
  }
}

std::vector<Listing> listings_of_issue(const Service& service, const Call& call, const IssueLink& issue) {
  return read(service, call, [&](Transaction& db) { return listings_of(db, issue); });
}

bool has_entries(const Service& service, const Call& call, const IssueLink& issue) {
  return read(service, call, [&](Transaction& db) {
    return std::ranges::any_of(storage::quarantines_with_issue(db, issue.number),
                               [&](const Quarantine& entry) { return belongs_to(entry.listing, issue); });
  });
}

std::map<std::string, std::string> known_platforms(const Service& service, const Call& call) {
  return read(service, call, [](Transaction& db) {
    const auto& settings = db.project.settings;
    std::map<std::string, std::string> words;
    const auto add = [&](const std::string& platform) { words[platform] = platform; };
    for (const auto platform : pytorch_platforms) add(std::string{platform});
    for (const auto& [alias, platform] : settings.platform_aliases) words[alias] = platform, add(platform);
    for (const auto& status : storage::list_platforms(db)) add(status.platform);
    for (const auto listings = storage::current_listings(db); const auto& listing : *listings) {
      std::ranges::for_each(listing.platforms(), add);
      std::ranges::for_each(listing.except_platforms(), add);
    }
    return words;
  });
}

void set_job_issue(const Service& service, const Call& call, std::int64_t number,
                   const std::optional<JobIssue>& issue) {
  write(service, call, [&](Transaction& db) {
    storage::delete_job_issue(db, number);
    if (issue) storage::insert_job_issue(db, *issue);
  });
}

std::vector<JobIssue> list_job_issues(const Service& service, const Call& call, JobState state) {
  return read_project<std::vector<JobIssue>>(service, call,
                                             [&](Transaction& db) { return storage::job_issues(db, state); })
      .value_or(std::vector<JobIssue>{});
}

std::optional<std::int64_t> unstable_issue_of(Transaction& db, const std::string& job) {
  if (job.empty()) return std::nullopt;
  for (const auto& issue : storage::job_issues(db, JobState::unstable)) {
    if (issue.covers(job)) return issue.number;
  }
  return std::nullopt;
}

}  // namespace deflake::service
