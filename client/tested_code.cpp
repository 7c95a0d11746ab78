#include "client/tested_code.hpp"

#include "client/claims.hpp"
#include "model/projects/settings.hpp"
#include "model/runs/run_parameters.hpp"

namespace deflake::client {
namespace {

std::string combined(const std::string& commit, std::string_view how, const std::string& hash) {
  return fmt::format("{}-{}-{}", commit, how, hash.substr(0, 12));
}

class CodeFinder {
 public:
  CodeFinder(const Parameters& given, const std::optional<CiJob>& ci, const Checkout& checkout)
      : given_{given}, ci_{ci.value_or(CiJob{})}, in_ci_{ci.has_value()}, checkout_{checkout}, run_{given} {
    run_.insert(ci_.run.begin(), ci_.run.end());
  }

  Parameters find(Tested tested) {
    const auto& here = checkout_.commit();
    const bool is_foreign = is_another_repository();
    const bool is_here = !here.empty() && !is_foreign && (!given_.contains("commit") || run_["commit"] == here);
    is_here ? read_checkout(tested) : take_on_trust(is_foreign);
    const auto message = is_here ? checkout_.message() : "";
    auto texts = ci_.texts;
    texts.push_back(message);
    offer("fixes", fixes_in(texts, ci_.repository.empty() ? checkout_.origin() : ci_.repository));
    if (is_here && run_["pr"].empty() && run_["commit"] == here)
      offer("parents", join(checkout_.ancestors(most_parents), ","));
    if (run_["pr"].empty()) offer("merged_pr", merged_pr_in(is_here ? message : std::string{trim(join(texts, "\n"))}));
    return std::move(run_);
  }

 private:
  void offer(const std::string& name, const std::string& value) {
    if (!given_.contains(name)) run_[name] = value;
  }

  // Such as one of end-to-end tests, which stays as it is while the code that they test changes.
  bool is_another_repository() {
    const auto& named = ci_.run["commit"];
    if (named.empty() || checkout_.commit().empty() || ci_.repository.empty()) return false;
    if (!checkout_.resolve(named).empty() || !checkout_.resolve(ci_.run["head"]).empty()) return false;
    const auto origin = repository_path(checkout_.origin());
    return !origin.empty() && base_name(origin) != base_name(repository_path(ci_.repository));
  }

  // Where nothing shows which of the two was tested, the run shares a commit with neither.
  std::string named_with_head() {
    const auto& named = ci_.run["commit"];
    const auto& head = ci_.run["head"];
    return ci_.commit == NamedCommit::fallback && !head.empty() && head != named ? combined(named, "or", head) : named;
  }

  void take_on_trust(bool is_foreign) {
    offer("commit", is_foreign ? combined(named_with_head(), "with", checkout_.commit()) : named_with_head());
    if (is_foreign && run_["head"].empty()) offer("head", ci_.run["commit"]);
    name_branch(true);
  }

  void read_checkout(Tested tested) {
    const auto& here = checkout_.commit();
    const auto named = ci_.run["commit"];
    const bool is_named = named.empty() || checkout_.resolve(named) == here;
    const auto edits = given_.contains("commit") ? "" : checkout_.edits();
    // A build may touch tracked files, but a job that came for another change may have applied that.
    name_branch((is_named || ci_.run["head"] == here) && (edits.empty() || ci_.commit != NamedCommit::fallback));
    offer("commit", tested == Tested::earlier && named == here ? named_with_head() : here);
    const bool names_tip = ci_.commit == NamedCommit::pushed || ci_.commit == NamedCommit::agents_merge;
    if (names_tip && !run_["pr"].empty() && run_["head"].empty() && std::ranges::count(checkout_.parents(), named) > 0)
      offer("head", named);
    if (!read_merge(is_named)) find_base();
    if (edits.empty()) return;
    if (run_["head"].empty()) offer("head", here);
    run_["commit"] = combined(run_["commit"], "dirty", edits);
  }

  // Only a checkout that the system `vouches` for can be trunk on its word.
  void name_branch(bool vouches) {
    auto& branch = run_["branch"];
    if (vouches && ci_.pr_is_incidental && !branch.empty() &&
        (Settings{}.is_trunk(branch) || branch == checkout_.default_branch())) {
      offer("pr", "");
      offer("target", "");
    }
    if (!branch.empty() && (vouches || !run_["pr"].empty() || given_.contains("branch"))) return;
    const auto own = checkout_.branch();
    branch = in_ci_ && vouches && !own.empty() ? own : join_present({"local", own}, "/");
    if (!vouches && run_["pr"].empty()) ci_.texts.clear();
  }

  // Which parent is the change's own commit, if the checkout is a merge that was made to test it.
  std::optional<std::size_t> side_of_head(bool is_named) {
    const auto& parents = checkout_.parents();
    const auto& head = run_["head"];
    if (parents.size() != 2 || head == checkout_.commit() || (is_named && run_["pr"].empty())) return std::nullopt;
    if (head == parents[0] || head == parents[1]) return head == parents[0] ? 0 : 1;
    if (ci_.commit == NamedCommit::agents_merge) {
      if (checkout_.is_fetched()) return std::nullopt;
      return checkout_.resolve("origin/" + run_["target"]) == parents[0] ? 1 : 0;
    }
    const bool is_merge = is_named ? ci_.commit == NamedCommit::merge : parents[0] == ci_.run["commit"];
    return is_merge ? std::optional<std::size_t>{1} : std::nullopt;
  }

  // An event's base may be older than the merge's. One that is made anew in each job is named for what it holds.
  bool read_merge(bool is_named) {
    const auto side = side_of_head(is_named);
    if (!side) return false;
    const auto& head = checkout_.parents()[*side];
    offer("head", head);
    offer("base", checkout_.parents()[1 - *side]);
    const bool made_here = ci_.commit == NamedCommit::agents_merge || (!is_named && !checkout_.is_fetched());
    if (made_here) offer("commit", combined(head, "merged", checkout_.tree()));
    return true;
  }

  void find_base() {
    std::string_view target = run_["target"];
    consume(target, "refs/heads/");
    const auto base = checkout_.fork_point({run_["base"], fmt::format("origin/{}", target.empty() ? "HEAD" : target)});
    if (!base.empty() && base != checkout_.commit()) offer("base", base);
    // A merge on trunk brings in its second parent, where a branch's may only catch up with trunk.
    const auto& parents = checkout_.parents();
    if (run_["pr"].empty() && run_["head"].empty() && parents.size() > 1 && parents[1] != base)
      offer("head", parents[1]);
  }

  const Parameters& given_;
  CiJob ci_;
  bool in_ci_;
  const Checkout& checkout_;
  Parameters run_;
};

}  // namespace

Parameters describe_code(const Parameters& given, const std::optional<CiJob>& ci, const Checkout& checkout,
                         Tested tested) {
  return CodeFinder{given, ci, checkout}.find(tested);
}

}  // namespace deflake::client
