#include "client/claims.hpp"

#include <set>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::client {
namespace {

// Without Markdown's comments, code and quotes. Whichever of them opens first holds the others.
std::string own_words(std::string text) {
  static const RE2 not_own{R"((?m)<!--(?s:.*?)(?:-->|\z))"
                           R"(|^[ \t]*````[^`\n]*$(?s:.*?)(?:^[ \t]*````+|\z))"
                           R"(|^[ \t]*```[^`\n]*$(?s:.*?)(?:^[ \t]*```+|\z))"
                           R"(|^[ \t]*~~~(?s:.*?)(?:^[ \t]*~~~+|\z))"
                           R"(|^[ \t]*>.*|```.+?```|``.+?``|`[^`\n]+`|~~.+?~~|"[^"\n]*")"};
  RE2::GlobalReplace(&text, not_own, " - ");
  return text;
}

}  // namespace

std::string repository_path(std::string_view address) {
  static const RE2 path{R"(^(?:\w+://[^/]*/|[^/:]+:)?(.*?)(?:\.git)?/*$)"};
  const auto found = groups<1>(path, address);
  return found ? to_lower(found->front()) : "";
}

std::string fixes_in(std::span<const std::string> texts, std::string_view repository) {
  static const RE2 claim{R"((?i)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):?\s+)"
                         R"((?:([\w.-]+/[\w./-]+)?#|(https?://\S+?)(?:/-)?/issues/)"
                         R"(|(?:https?://\S+/browse/|\[)?(?-i:([A-Z][A-Z0-9_]{1,30}-)))([1-9]\d{0,8})\b)"};
  std::set<std::string> numbers;
  for (const auto& text : texts) {
    const auto words = own_words(text);
    re2::StringPiece rest{words};
    std::string path;
    std::string address;
    std::string key;
    for (std::string number;
         numbers.size() < 100 && RE2::FindAndConsume(&rest, claim, &path, &address, &key, &number);) {
      const auto named = path + address;
      if (named.empty() || repository_path(named) == repository_path(repository)) numbers.insert(key + number);
    }
  }
  return join(numbers, ",");
}

std::string with_own_keys_as_numbers(std::string_view fixes, const ClientList& list) {
  std::vector<std::string> names;
  for (const auto name : split(fixes, ", ")) {
    const auto is_its = [&](const ClientList::Entry& entry) { return entry.listing.issue_name().text() == name; };
    const auto entry = std::ranges::find_if(list.entries, is_its);
    names.push_back(entry == list.entries.end() ? std::string{name} : std::to_string(entry->listing.number()));
  }
  return join(names, ",");
}

std::string merged_pr_in(std::string_view message) {
  static const RE2 merged{
      R"(\AMerge pull request #([1-9]\d{0,8})|\A.*\(#([1-9]\d{0,8})\)(?:\n|\z)|See merge request \S*!([1-9]\d{0,8}))"};
  const auto found = groups<3>(merged, message);
  return found ? join(*found, "") : "";
}

}  // namespace deflake::client
