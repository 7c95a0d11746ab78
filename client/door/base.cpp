#include "client/door/base.hpp"

#include "client/node_packages.hpp"

namespace deflake::client {
namespace {

constexpr std::size_t most_sources_read = 1000;
constexpr std::uintmax_t largest_source = 4 << 20;

bool is_named_like_a_test(const Checkout::Difference& file) {
  const auto paths = to_lower(file.old_path + file.new_path);
  return contains(paths, "test") || contains(paths, "spec");
}

}  // namespace

Base::Base(const Run& run, bool is_trunk) {
  const auto& parents = checkout_.parents();
  if (is_trunk) {
    if (!parents.empty() && run.commit.starts_with(checkout_.commit())) commit_ = checkout_.resolve(parents.front());
  } else if (!run.base.empty()) {
    is_of_a_change_ = true;
    // A base that is given may be trunk's newest commit, which the change does not have.
    commit_ = checkout_.fork_point({run.base});
    if (commit_.empty()) commit_ = checkout_.resolve(run.base);
    if (commit_.empty() && !checkout_.commit().empty()) remedy_ = "git fetch --depth=1 origin " + shell_word(run.base);
  } else if (run.change.pr && checkout_.is_shallow()) {
    is_of_a_change_ = true;
    const auto target = run.change.target.empty() ? "HEAD" : run.change.target;
    remedy_ = "git fetch --unshallow origin " + shell_word(fmt::format("+{0}:refs/remotes/origin/{0}", target));
  }
  if (!commit_.empty()) read_changes();
}

void Base::read_changes() {
  auto differences = checkout_.differences_from(commit_);
  std::stable_partition(differences.begin(), differences.end(), is_named_like_a_test);
  std::size_t read = 0;
  for (const auto& [old_path, new_path, same_content] : differences) {
    auto& file = files_.emplace_back(detectors::ChangedFile{old_path, new_path});
    const auto path = checkout_.root() / new_path;
    std::error_code unreadable;
    const bool is_read = detectors::is_source(new_path.empty() ? old_path : new_path) &&
                         (new_path.empty() || fs::file_size(path, unreadable) <= largest_source) &&
                         read++ < most_sources_read;
    if (!is_read) {
      file.after.rest = same_content ? "" : "other lines";
      continue;
    }
    if (!new_path.empty()) file.after = detectors::outline_of(new_path, read_bytes(path).value_or(""));
    if (!old_path.empty()) file.before = detectors::outline_of(old_path, checkout_.content_at(commit_, old_path));
  }
}

std::unique_ptr<Invoker> Base::command_there(const Invoker& command) {
  if (commit_.empty() || !checkout_.copy_files(commit_, scratch_.emplace().path)) return nullptr;
  const auto copy = scratch_->path / "files";
  link_node_packages(checkout_, copy);
  Words changed;
  for (const auto& file : files_) changed.push_back(file.old_path);
  return command.in_copy(checkout_.root(), copy, changed);
}

}  // namespace deflake::client
