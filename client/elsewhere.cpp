#include "client/elsewhere.hpp"

#include <mutex>

namespace deflake::client {
namespace {

class Visit {
 public:
  Visit(const fs::path& folder, const std::map<std::string, std::string>& variables) {
    fs::current_path(folder);
    for (const auto& [name, value] : variables) {
      const auto before = variable(name);
      before_[name] = before.empty() ? std::nullopt : std::optional{before};
      set_variable(name, value);
    }
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  ~Visit() {
    std::error_code ignored;
    fs::current_path(home_, ignored);
    for (const auto& [name, value] : before_) set_variable(name, value);
  }

 private:
  fs::path home_ = fs::current_path();
  std::map<std::string, std::optional<std::string>> before_;
};

class Elsewhere final : public Invoker {
 public:
  Elsewhere(std::unique_ptr<Invoker> command, fs::path folder, std::map<std::string, std::string> variables)
      : command_{std::move(command)}, folder_{std::move(folder)}, variables_{std::move(variables)} {
    variables_["PWD"] = folder_.lexically_normal().generic_string();
  }

  bool selects_tests() const override { return command_->selects_tests(); }

  Result<Invocation> invoke(const runners::Selection& selection, Manner manner) const override {
    const auto visit = join_visit();
    return command_->invoke(selection, std::move(manner));
  }

 private:
  // Launches that run side by side share one.
  std::shared_ptr<Visit> join_visit() const {
    const std::scoped_lock lock{mutex_};
    if (visitors_++ == 0) visit_.emplace(folder_, variables_);
    return {&*visit_, [this](Visit* /*visit*/) {
              const std::scoped_lock leaving{mutex_};
              if (--visitors_ == 0) visit_.reset();
            }};
  }

  mutable std::mutex mutex_;
  mutable std::optional<Visit> visit_;
  mutable int visitors_ = 0;
  std::unique_ptr<Invoker> command_;
  fs::path folder_;
  std::map<std::string, std::string> variables_;
};

}  // namespace

std::unique_ptr<Invoker> elsewhere(std::unique_ptr<Invoker> command, fs::path folder,
                                   std::map<std::string, std::string> variables) {
  return std::make_unique<Elsewhere>(std::move(command), std::move(folder), std::move(variables));
}

}  // namespace deflake::client
