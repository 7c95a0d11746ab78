#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace re2 {
class RE2;
}

// Keeping secrets that a failing test prints out of what is stored and shown.
namespace deflake {

constexpr std::string_view redacted = "[redacted]";

// For the shapes that docs/access.md lists. Returns whether it changed the text.
bool redact_known_shapes(std::string& text);

// The same for a command's words, and for the value of any option or variable among them that is named like a secret.
void redact_command(std::vector<std::string>& words);

// A pattern for what is left of a secret that a runner, or we, have cut short. Empty for a short one.
std::string stumps_of(const std::string& secret);

// Whether they are equal, or would be if one were redacted as the other is.
bool same_but_for_secrets(const std::string& a, const std::string& b);

// For a project's own patterns, and texts that a person has named.
class Redactor {
 public:
  explicit Redactor(std::span<const std::string> patterns, std::span<const std::string> texts = {});
  ~Redactor();

  // Returns whether it changed the text.
  bool redact(std::string& text) const;

 private:
  std::vector<std::unique_ptr<re2::RE2>> patterns_;
};

// A person's request to take secrets out of what is already stored.
struct ScrubRequest {
  std::vector<std::string> texts;  // Besides the known shapes and the project's patterns.
  std::string reason;
};

}  // namespace deflake
