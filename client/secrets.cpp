#include "client/secrets.hpp"

#include "model/runs/redaction.hpp"
#include "reports/containers/gzip.hpp"
#include "reports/containers/members.hpp"
#include "util/http.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

bool may_be_secret(std::string_view value) {
  static const RE2 ordinary{
      R"(^(?:[\d.]*|[A-Z]?[a-z]{0,15}|[A-Z]{0,15}|(?:~|\.{0,2})(?:/[\w.-]{1,24})+/?|-----[A-Z ]*-----)$)"};
  return value.size() >= 8 && !finds(ordinary, value) && !contains(redacted, value);
}

// A format or a URL may escape any sign, in any of these ways. Letters and digits stay as they are.
std::string spellings_of(std::string_view secret) {
  std::string pattern;
  for (const char c : secret) {
    const auto itself = fmt::format(R"(\x{:02x})", static_cast<unsigned char>(c));
    pattern +=
        is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80
            ? itself
            : fmt::format(R"((?:\\*{0}|(?i:&(?:amp;)?(?:#0*{1}|#x0*{1:x}|amp|lt|gt|quot|apos);|%{1:02x}|\\+u{1:04x})))",
                          itself, static_cast<int>(c));
  }
  return pattern;
}

// Its files as plain text, or itself.
void unpack(File file, std::vector<File>& plain, int depth) {
  auto& bytes = file.bytes;
  std::vector<File> inner;
  if (depth > 0 && reports::is_gzip(bytes)) {
    std::string text;
    reports::Inflater inflater{[&](std::string_view piece) { text += piece; }, Limits{}.upload_bytes};
    inflater.feed(bytes);
    if (!inflater.finish()) inner.push_back({file.name, std::move(text)});
  } else if (depth > 0 && reports::is_archive(bytes)) {
    const auto read = reports::read_archive(bytes, {}, [&](reports::Member member) {
      inner.push_back({file.name + "/" + member.name, std::move(member.bytes)});
      return Result<void>{};
    });
    if (!read) inner.clear();
  } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    bytes = "\xEF\xBB\xBF" + reports::to_utf8(std::move(bytes));
  }
  if (inner.empty()) plain.push_back(std::move(file));
  for (auto& member : inner) unpack(std::move(member), plain, depth - 1);
}

bool names_a_test(const Report& report, const std::string& text) {
  return std::ranges::any_of(report.executions, [&](const Execution& test) {
    return std::ranges::any_of(std::array{test.suite, test.name, test.file, test.selector},
                               [&](std::string_view name) { return contains(name, text); });
  });
}

}  // namespace

Words secrets_in(const std::map<std::string, std::string>& environment, const std::string& token) {
  static const RE2 secret_name{
      R"((?i)TOKEN|SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|APIKEY|_(?:KEY|PAT|PASS|PWD|AUTH|DSN)$)"};
  static const RE2 describes_one{R"((?i)_(?:FILE|PATH|DIR|NAME|URL|SOURCE|TYPE)$|PUBLIC_KEY|CACHE_KEY)"};
  std::set<std::string_view> found;
  const auto add = [&](std::string_view value) {
    for (const auto line : split(value, "\r\n")) {
      if (may_be_secret(trim(line))) found.insert(trim(line));
    }
  };
  add(token);
  for (const auto& [name, value] : environment) {
    if (finds(secret_name, name) && !finds(describes_one, name)) add(value);
  }
  Words secrets{found.begin(), found.end()};
  std::ranges::stable_sort(secrets, std::greater{}, &std::string::size);  // One may hold another.
  return secrets;
}

std::vector<File> without_secrets(std::vector<File> files, const Words& secrets, const Parameters& run) {
  if (secrets.empty()) return files;
  std::vector<File> plain;
  for (const auto& file : files) unpack(file, plain, 4);
  std::optional<Result<Report>> report;
  bool changed = false;
  for (const auto& secret : secrets) {
    const RE2 spelled{join_present({spellings_of(secret), stumps_of(secret)}, "|"), RE2::Latin1};
    if (std::ranges::none_of(plain, [&](const File& file) { return finds(spelled, file.bytes); })) continue;
    if (!report) report.emplace(read_files(files, run));
    if (*report && names_a_test(**report, secret)) continue;
    for (auto& file : plain) RE2::GlobalReplace(&file.bytes, spelled, std::string{redacted});
    changed = true;
  }
  return changed ? std::move(plain) : std::move(files);
}

}  // namespace deflake::client
