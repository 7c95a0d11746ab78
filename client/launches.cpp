#include "client/launches.hpp"

#include "client/checkout.hpp"
#include "model/causes/causes_json.hpp"
#include "util/json.hpp"

namespace deflake::client {
namespace {

// Empty where the runner started in the run's own folder, or in a build folder of that.
std::string folder_from_here(const fs::path& started_in) {
  std::error_code ignored;
  auto folder = fs::relative(started_in, ignored);
  if (folder == ".") return "";
  const Checkout checkout;
  if (const auto here = checkout.folder_of("."); !here.empty()) {
    const auto there = checkout.folder_of(started_in);
    folder =
        there.empty() ? "" : (checkout.root() / there).lexically_relative(checkout.root() / here).lexically_normal();
  }
  return folder == "." ? "" : folder.generic_string();
}

// Returns the folder in which that launch was started.
std::string add_account(const fs::path& path, Invocation& invocation) {
  auto& account = invocation.account;
  const auto given = nlohmann::json::parse(read_bytes(path).value_or(""), nullptr, false);
  if (!given.is_object()) {
    account.problems.emplace_back("The runner ended before it had written its results");
    return "";
  }
  if (given.contains("finished") && account.finished != false) account.finished = given.value("finished", false);
  account.other_checks |= given.value("other_checks", false);
  account.halted |= given.value("halted", false);
  account.failure_codes = given.value("failure_codes", account.failure_codes);
  std::ranges::move(given.value("outputs", Words{}), std::back_inserter(account.outputs));
  std::ranges::move(given.value("problems", Words{}), std::back_inserter(account.problems));
  if (auto recipe = parse_recipe(given)) {
    account.seeds.merge(recipe->seeds);
    std::ranges::move(recipe->workers, std::back_inserter(account.workers));
  }
  return folder_from_here(given.value("cwd", "."));
}

}  // namespace

void collect_launches(const fs::path& folder, Invocation& invocation) {
  std::set<std::pair<fs::file_time_type, fs::path>> reports;
  std::map<fs::path, std::string> folders;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{folder, ignored}) {
    if (entry.path().extension() == ".account") {
      folders[entry.path().stem()] = add_account(entry.path(), invocation);
    } else {
      reports.emplace(entry.last_write_time(ignored), entry.path());
    }
  }
  std::int64_t number = 0;
  for (const auto& [time, path] : reports) {
    const auto& started_in = folders[path.stem()];
    const bool plain = reports.size() == 1 && started_in.empty();
    invocation.files.push_back(
        {path.filename().string(), read_bytes(path).value_or(""), plain ? 0 : ++number, started_in});
  }
  invocation.launches = std::ssize(folders);
}

}  // namespace deflake::client
