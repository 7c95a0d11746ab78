#include "util/system/system.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "util/system/posix/process_tree.hpp"
#include "util/text.hpp"

namespace deflake {
namespace {

struct ProcessState {
  std::string name;
  std::vector<std::string> fields;  // Those that follow its name.
};

ProcessState state_of(pid_t process) {
  std::ostringstream read;
  read << std::ifstream{"/proc/" + std::to_string(process) + "/stat"}.rdbuf();
  const auto line = std::move(read).str();
  const auto start = line.find('(') + 1;
  const auto end = line.rfind(')');
  const auto fields = split(std::string_view{line}.substr(end + 1), " ");
  return {line.substr(start, end - start), {fields.begin(), fields.end()}};
}

}  // namespace

std::string system_name() { return "linux"; }

std::string own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::vector<pid_t> all_processes() {
  std::vector<pid_t> ids;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc", ignored}) {
    if (const auto id = parse_integer(entry.path().filename().string())) ids.push_back(static_cast<pid_t>(*id));
  }
  return ids;
}

std::optional<LivingProcess> living(pid_t process) {
  const auto fields = state_of(process).fields;
  if (fields.size() < 20 || fields[0] == "Z") return std::nullopt;
  return LivingProcess{static_cast<pid_t>(parse_integer(fields[1]).value_or(0)), fields[19]};
}

// Linux keeps the start of its last program's name. It also counts the page faults of the children that it waited for,
// and no program runs without one.
bool ran_others(pid_t process, std::string_view program) {
  constexpr std::size_t longest_name = 15;
  constexpr std::size_t faults_of_children = 8;
  const auto [name, fields] = state_of(process);
  return name != base_name(program).substr(0, longest_name) || fields.size() <= faults_of_children ||
         fields[faults_of_children] != "0";
}

}  // namespace deflake
