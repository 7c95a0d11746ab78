#include "storage/turns.hpp"

#include <thread>

#include "tests/support/catch.hpp"

namespace deflake::storage::turns_test {

using namespace std::chrono_literals;

// The order in which these writers get their turn, when all wait behind a long write of the project "a".
std::string order_of(const std::vector<std::string>& writers, bool keeps_project = false) {
  Turns turns;
  std::string order;
  turns.take("a", false);
  std::vector<std::jthread> threads;
  for (const auto& writer : writers) {
    threads.emplace_back([&turns, &order, writer] {
      const auto project = writer.substr(0, 1);
      turns.take(project, false);
      turns.pass(project, project == "a" ? 1000ms : 1ms, false, [&](bool /*joins*/) { order += writer + " "; });
    });
    while (turns.waiting() < threads.size()) std::this_thread::yield();
  }
  turns.pass("a", 1000ms, keeps_project, [](bool /*joins*/) {});
  if (keeps_project) {
    threads.back().join();
    turns.take("a", false, true);
    turns.pass("a", 1ms, false, [&](bool /*joins*/) { order += "returned "; });
  }
  threads.clear();
  return order;
}

TEST_CASE("short writes pass the long ones of another project, and a project's own stay in order") {
  CHECK(order_of({"a1", "a2", "b1", "b2", "a3", "b3"}) == "b1 b2 b3 a1 a2 a3 ");
}

TEST_CASE("while a writer has stepped aside, only other projects are written") {
  CHECK(order_of({"a1", "b1"}, true) == "b1 returned a1 ");
}

}  // namespace deflake::storage::turns_test
