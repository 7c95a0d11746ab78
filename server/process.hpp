#pragma once

namespace deflake::server {

// Sets the signals, the limit of open files and the allocator as a server needs them. Call it before any thread starts.
void prepare_process();
// Returns freed memory to the system.
void give_memory_back();
// Tells systemd, where it is waiting to hear, that the server can answer.
void notify_ready();

}  // namespace deflake::server
