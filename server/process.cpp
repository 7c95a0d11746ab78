#include "server/process.hpp"

#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <string_view>

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace deflake::server {

void prepare_process() {
  // A closed pipe or a limit on file size must be an error of one write, and not the end of the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
#ifdef __GLIBC__
  // What a thread frees serves only its own arena, so with many the process would keep many uploads' worth.
  mallopt(M_ARENA_MAX, 2);
  // An upload takes and frees a few megabytes. Keeping them spares each upload the faults of fresh pages.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif
}

void give_memory_back() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void notify_ready() {
  const auto* const variable = std::getenv("NOTIFY_SOCKET");
  const std::string_view path = variable == nullptr ? "" : variable;
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path.starts_with('@')) address.sun_path[0] = 0;
  constexpr std::string_view ready = "READY=1";
  const int socket = ::socket(AF_UNIX, SOCK_DGRAM, 0);
  ::sendto(socket, ready.data(), ready.size(), 0, reinterpret_cast<const sockaddr*>(&address),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
  ::close(socket);
}

}  // namespace deflake::server
