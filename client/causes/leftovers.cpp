#include "client/causes/leftovers.hpp"

#include <utility>

#include "client/terminal.hpp"

namespace deflake::client {

bool Leftovers::put_aside() {
  auto files = checkout_.untracked_files();
  std::erase_if(files, [&](const std::string& file) { return before_.contains(file); });
  if (files.empty()) return false;
  if (++times_ == 1) {
    shelf_ =
        fs::path{checkout_.git({"rev-parse", "--absolute-git-dir"})} / "deflake-leftovers" / random_key().substr(0, 8);
    say_note(fmt::format("the tests leave files, such as {}. To try it without them, new files are moved to {}",
                         *files.begin(), shelf_.string()));
  }
  for (const auto& file : files) {
    const auto place = shelf_ / std::to_string(times_) / file;
    std::error_code failed;
    fs::create_directories(place.parent_path(), failed);
    fs::rename(moved_.emplace_back(checkout_.root() / file, place).first, place, failed);
    // The folders that were made for it go too. One that holds anything stays.
    for (auto folder = fs::path{file}.parent_path(); !folder.empty() && fs::remove(checkout_.root() / folder, failed);)
      folder = folder.parent_path();
  }
  return true;
}

void Leftovers::put_back() {
  std::error_code failed;
  for (const auto& [home, place] : std::exchange(moved_, {})) {
    fs::create_directories(home.parent_path(), failed);
    if (!fs::exists(home, failed)) fs::rename(place, home, failed);
  }
  say_note("they make no difference, so they are back");
}

}  // namespace deflake::client
