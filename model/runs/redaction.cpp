#include "model/runs/redaction.hpp"

#include <fmt/format.h>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake {
namespace {

// Each is a secret as a whole.
constexpr std::array secret_shapes{
    R"(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})",
    R"(gl(?:pat|dt|rt|cbt|ptt|oas|agent)-[\w.-]{20,})",
    R"(\b(?:AKIA|ASIA)[0-9A-Z]{16}\b)",
    R"((?:xox[abeprs]|xapp)-\d[\w-]{10,})",
    R"(AIza[\w-]{35}|ya29\.[\w.-]{20,})",
    R"(\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,})",
    R"(\bsk-(?:(?:proj|ant|svcacct|admin)-[\w-]{30,}|[A-Za-z0-9]{32,}))",
    R"(\b(?:npm|hf|bk[a-z]{2})_[A-Za-z0-9]{34,}|pypi-AgE[\w-]{30,}|dckr_pat_[\w-]{20,})",
    R"(\bSG\.[\w-]{16,}\.[\w-]{16,}|\bhv[sbr]\.[\w-]{24,})",
    R"(dflk_[0-9a-f]{32,})",
    R"(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)",
    R"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?s:.*?)-----END [A-Z ]*-----|(?:(?:\s|\\n)*[\w+/=]{20,})*))"};

// Each has one group, which shows that a secret follows it, and stays.
constexpr std::array secret_places{
    R"re((?i:(authorization['"]?[:=,] ?b?['"]?(?:bearer|basic|token) |x-api-key['"]?: ?['"]?|"password": ?"))[\w.~+/=-]{8,})re",
    R"re((\b[Bb]earer )[\w.~+/=-]{24,})re", R"re((hooks\.slack\.com/services/)[\w/]{20,})re",
    R"re((?i:([?&;](?:(?:access_|private_|refresh_)?token|api_?key|client_secret|password|sig|x-amz-signature|accountkey)=))[\w.~%+/=-]{8,})re",
    R"re((\b(?:[A-Z0-9_]*(?:TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY|PRIVATE_KEY)|aws_secret_access_key ?)(?:=|['"]: ?['"]|= | = ['"])['"]?)[\w.~%+/!@#^*-][\w.~%+/=!@#^*&$-]{7,})re"};

// A URL's password or token ends where its host begins, which stays too.
constexpr auto password_in_url = R"re((://[^\s/:@'"]*:)[^\s/?@'"\[{$][^\s/?'"]*(@)|(://)[\w-]{20,}(@))re";

}  // namespace

bool redact_known_shapes(std::string& text) {
  static const auto pattern =
      fmt::format("{}|{}|{}", fmt::join(secret_shapes, "|"), fmt::join(secret_places, "|"), password_in_url);
  static const RE2 secrets{pattern, [] {
                             RE2::Options options{RE2::Latin1};
                             options.set_max_mem(32 << 20);
                             return options;
                           }()};
  static const auto replacement = fmt::format(R"(\1\2\3\4\5\6\8{}\7\9)", redacted);
  static_assert(secret_places.size() == 5);
  return finds(secrets, text) && RE2::GlobalReplace(&text, secrets, replacement) > 0;
}

void redact_command(std::vector<std::string>& words) {
  constexpr auto name =
      R"((?i:[\w.-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|api[_.-]?key|[_.-](?:key|pass|pwd|auth|dsn))))";
  static const RE2 with_value{fmt::format(R"(((?:^|\s)(?:{0}=|--{0} +))(?:"[^"]*"|'[^']*'|\S+))", name)};
  static const RE2 whole_word{fmt::format(R"((?s)^({}=).+)", name)};
  static const RE2 before_value{fmt::format("^--?{}$", name)};
  const auto hidden = fmt::format(R"(\1{})", redacted);
  bool is_value = false;
  for (auto& word : words) {
    if (std::exchange(is_value, finds(before_value, word)) && !word.starts_with('-')) word = redacted;
    if (word.starts_with('-') && RE2::Replace(&word, whole_word, hidden)) continue;
    RE2::GlobalReplace(&word, with_value, hidden);
    redact_known_shapes(word);
  }
}

std::string stumps_of(const std::string& secret) {
  constexpr std::size_t telling = 8;
  if (secret.size() <= telling + 2) return "";
  return RE2::QuoteMeta(secret.substr(0, telling)) + R"([\w+/=-]*(?:…|\.\.\.|\[\d+ chars\])[\w+/=-]*)";
}

Redactor::Redactor(std::span<const std::string> patterns, std::span<const std::string> texts) {
  for (const auto& text : texts) {
    patterns_.push_back(std::make_unique<RE2>(RE2::QuoteMeta(text), RE2::Quiet));
    if (const auto stump = stumps_of(text); !stump.empty())
      patterns_.push_back(std::make_unique<RE2>(stump, RE2::Quiet));
  }
  for (const auto& pattern : patterns) patterns_.push_back(std::make_unique<RE2>(pattern, RE2::Quiet));
}

Redactor::~Redactor() = default;

bool Redactor::redact(std::string& text) const {
  bool changed = false;
  for (const auto& pattern : patterns_) changed |= RE2::GlobalReplace(&text, *pattern, std::string{redacted}) > 0;
  return changed;
}

bool same_but_for_secrets(const std::string& a, const std::string& b) {
  const auto stands_for = [](const std::string& one, const std::string& other) {
    return contains(one, redacted) && matches_glob(replace_all(one, redacted, "*"), other);
  };
  return a == b || stands_for(a, b) || stands_for(b, a);
}

}  // namespace deflake
