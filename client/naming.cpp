#include "client/naming.hpp"

#include <algorithm>

#include "client/terminal.hpp"
#include "reports/pytest.hpp"
#include "util/text.hpp"

namespace deflake::cli {
namespace {

bool is_full_name(const Test& test, const std::string& typed) {
  const auto node = reports::split_node_id(typed);
  const auto joined = [&](std::string_view separator) {
    return join_present({test.suite, test.name}, separator) == typed;
  };
  return joined("::") || joined(".") || joined("#") || test.selector == typed ||
         (node.suite == test.suite && node.name == test.name);
}

}  // namespace

Result<Test> choose_test(const std::vector<Test>& tests, const Options& options, const std::string& where) {
  std::vector<std::string> titles;
  const Test* chosen = nullptr;
  for (const auto& test : tests) {
    if ((options.suite && test.suite != *options.suite) ||
        (test.name != options.test && !is_full_name(test, options.test)))
      continue;
    chosen = &test;
    if (titles.size() < 10) titles.push_back(title_of(test.suite, test.name));
  }
  if (chosen == nullptr) return fail(Errc::not_found, "no test {} is {}", quote(options.test), where);
  if (titles.size() == 1) return *chosen;
  return fail(Errc::conflict, "{} names several tests: {}. Choose one, or add --suite", quote(options.test),
              join(titles, ", "));
}

std::string search_text_for(const std::string& typed) {
  const auto end = typed.find_last_of(":.#", typed.find_first_of("[(/ ", std::min(typed.find("::"), typed.size())));
  const auto name = end == std::string::npos || end + 1 == typed.size() ? typed : typed.substr(end + 1);
  return {name.begin(), std::ranges::find_if(name, is_control)};
}

std::optional<std::int64_t> entry_number(const std::string& typed) {
  return typed.starts_with('#') ? parse_integer(typed.substr(1)) : std::nullopt;
}

}  // namespace deflake::cli
