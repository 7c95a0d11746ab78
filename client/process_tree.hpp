#pragma once

#include <chrono>
#include <map>
#include <string>

#include <sys/types.h>

namespace deflake::client {

// The processes that descend from one, as Linux's /proc showed them while it still lived.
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

}  // namespace deflake::client
