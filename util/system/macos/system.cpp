#include "util/system/system.hpp"

#include <algorithm>
#include <array>

#include <libproc.h>
#include <sys/proc.h>
#include <unistd.h>

#include "util/system/posix/process_tree.hpp"

namespace deflake {

std::string system_name() { return "macos"; }

std::string own_program() {
  std::array<char, PROC_PIDPATHINFO_MAXSIZE> path{};
  proc_pidpath(getpid(), path.data(), path.size());
  return path.data();
}

std::vector<pid_t> all_processes() {
  std::vector<pid_t> ids(std::max(proc_listallpids(nullptr, 0), 0) * 2);  // More may start meanwhile.
  ids.resize(std::max(proc_listallpids(ids.data(), static_cast<int>(ids.size() * sizeof(pid_t))), 0));
  return ids;
}

std::optional<LivingProcess> living(pid_t process) {
  proc_bsdinfo info{};
  if (proc_pidinfo(process, PROC_PIDTBSDINFO, 0, &info, sizeof info) != sizeof info || info.pbi_status == SZOMB)
    return std::nullopt;
  return LivingProcess{static_cast<pid_t>(info.pbi_ppid),
                       std::to_string(info.pbi_start_tvsec) + "." + std::to_string(info.pbi_start_tvusec)};
}

bool ran_others(pid_t /*process*/, std::string_view /*program*/) { return true; }

}  // namespace deflake
