#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace deflake {

// These three are in linux/ and macos/.
struct LivingProcess {
  pid_t parent = 0;
  std::string started;
};
std::vector<pid_t> all_processes();
std::optional<LivingProcess> living(pid_t process);
// Whether a process that has ended, and is not yet reaped, ran more than `program`, or may have.
bool ran_others(pid_t process, std::string_view program);

// The processes that descend from one, as the system showed them while it still lived.
class ProcessTree {
 public:
  void add_descendants_of(pid_t root);

  // To those that are left, but for the members of the process group `spared`.
  void send(int signal, pid_t spared = 0) const;
  // Waits for them to end, and kills those that take longer.
  void end_within(std::chrono::milliseconds grace) const;

 private:
  std::map<pid_t, std::string> started_;  // When, since an id may be given out again.
};

}  // namespace deflake
