#include "storage/turns.hpp"

#include <algorithm>

namespace deflake::storage {

constexpr std::size_t most_idle_accounts = 1000;

Turns::Waiter* Turns::choose() {
  Waiter* next = nullptr;
  for (auto* waiter : waiters_) {
    if (waiter->account.kept && !waiter->returns) continue;
    if (next == nullptr || waiter->account.used < next->account.used) next = waiter;
  }
  if (next == nullptr) return nullptr;
  waiters_.erase(std::ranges::find(waiters_, next));
  next->account.kept = false;
  level_ = std::max(level_, next->account.used);
  return next;
}

void Turns::hand_to(Waiter* next) {
  taken_ = next != nullptr;
  if (next == nullptr) return;
  next->chosen = true;
  next->woken.notify_one();
}

void Turns::take(const std::string& project, bool joins, bool returns) {
  std::unique_lock lock{mutex_};
  if (accounts_.size() > most_idle_accounts)
    std::erase_if(accounts_, [](const auto& entry) { return entry.second.writers == 0 && !entry.second.kept; });
  auto& account = accounts_[project];
  if (account.writers++ == 0) account.used = std::max(account.used, level_);
  Waiter waiter{account, joins, returns};
  waiters_.push_back(&waiter);
  if (!taken_) hand_to(choose());
  waiter.woken.wait(lock, [&] { return waiter.chosen; });
}

void Turns::pass(const std::string& project, Span held, bool keeps_project, const std::function<void(bool)>& finish) {
  std::unique_lock lock{mutex_};
  auto& account = accounts_.at(project);
  account.used += held;
  account.kept = keeps_project;
  --account.writers;
  auto* const next = choose();
  lock.unlock();
  finish(next != nullptr && next->joins);
  lock.lock();
  hand_to(next != nullptr ? next : choose());
}

std::size_t Turns::waiting() const {
  const std::scoped_lock lock{mutex_};
  return waiters_.size();
}

}  // namespace deflake::storage
