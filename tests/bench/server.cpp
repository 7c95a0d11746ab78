#include "tests/bench/server.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstddef>
#include <fstream>
#include <vector>

#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/ids.hpp"

namespace deflake::bench {

Client::Client(int port)
    : socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)}, input_(std::size_t{1} << 20, '\0') {
  const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::runtime_error{"cannot connect"};
}

Client::~Client() { close(socket_); }

void Client::send(std::string_view bytes, int flags) const {
  while (!bytes.empty()) {
    const auto sent = ::send(socket_, bytes.data(), bytes.size(), flags | MSG_NOSIGNAL);
    if (sent <= 0) throw std::runtime_error{"cannot send"};
    bytes.remove_prefix(sent);
  }
}

std::string_view Client::call(std::string_view method, const std::string& target, std::string_view body,
                              std::string_view headers) {
  send(fmt::format("{} {} HTTP/1.1\r\nHost: localhost\r\n{}Content-Length: {}\r\n\r\n", method, target, headers,
                   body.size()),
       body.empty() ? 0 : MSG_MORE);
  send(body, 0);
  constexpr std::string_view length_field = "Content-Length: ";
  for (std::size_t size = 0;;) {
    if (size == input_.size()) input_.resize(size * 2);
    const auto received = recv(socket_, &input_[size], input_.size() - size, 0);
    if (received <= 0) throw std::runtime_error{"the server hung up"};
    size += received;
    const std::string_view reply{input_.data(), size};
    const auto head = reply.substr(0, reply.find("\r\n\r\n"));
    const auto field = head.find(length_field);
    const auto length = field == head.npos ? 0 : std::strtoull(&reply[field + length_field.size()], nullptr, 10);
    if (size < head.size() + 4 + length) continue;
    if (reply[9] != '2' && reply.substr(9, 3) != "304")
      throw std::runtime_error{fmt::format("{}: {}", target, reply.substr(0, 900))};
    return reply.substr(head.size() + 4);
  }
}

Server::Server(const std::filesystem::path& binary, const std::string& database) {
  std::vector<std::string> words{binary,        "serve",       "--db",    database,           "--listen",
                                 "127.0.0.1:0", "--log-level", "warning", "--client-timeout", "3600"};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  posix_spawn_file_actions_t actions;
  std::array<char*, 1> environment{};
  if (pipe(ends.data()) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
      posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) != 0 ||
      posix_spawn(&process_, arguments.front(), &actions, nullptr, arguments.data(), environment.data()) != 0) {
    throw std::runtime_error{"cannot start " + binary.string()};
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string greeting;
  for (char c = 0; read(ends[0], &c, 1) == 1 && c != '\n';) greeting += c;
  close(ends[0]);
  port = std::stoi(greeting.substr(greeting.rfind(':') + 1));
}

Server::~Server() {
  kill(process_, SIGTERM);
  waitpid(process_, nullptr, 0);
}

std::int64_t Server::peak_megabytes() const {
  std::ifstream status{fmt::format("/proc/{}/status", process_)};
  for (std::string word; status >> word;) {
    if (std::int64_t kibibytes = 0; word == "VmHWM:" && status >> kibibytes) return kibibytes * 1024 / 1'000'000;
  }
  return 0;
}

}  // namespace deflake::bench
