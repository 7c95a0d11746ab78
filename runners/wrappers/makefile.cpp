#include "runners/wrappers/makefile.hpp"

#include "util/regex.hpp"

namespace deflake::runners {

std::string recipes_in(std::string_view makefile, Words targets) {
  static const RE2 heading{R"(^([^\s:=#][^:=#]*)::?([^=;#]*)(?:;(.*)|#.*)?$)"};
  struct Rule {
    Words needs;
    std::string recipe;
  };
  std::map<std::string, Rule> rules;
  Words current;
  while (!makefile.empty()) {
    auto recipe = take_line(makefile);
    if (const auto found = groups<3>(heading, recipe)) {
      const auto names = split(found->at(0), " \t");
      const auto needs = split(found->at(1), " \t");
      current.assign(names.begin(), names.end());
      if (targets.empty() && !current.front().starts_with('.')) targets = {current.front()};
      for (const auto& name : current) rules[name].needs.insert(rules[name].needs.end(), needs.begin(), needs.end());
      recipe = found->at(2);
    } else if (!recipe.starts_with('\t')) {
      continue;
    }
    for (const auto& name : current) rules[name].recipe.append(recipe).append("\n");
  }
  std::string recipes;
  while (!targets.empty()) {
    const auto rule = rules.extract(targets.back());
    targets.pop_back();
    if (rule.empty()) continue;
    recipes += rule.mapped().recipe;
    targets.insert(targets.end(), rule.mapped().needs.begin(), rule.mapped().needs.end());
  }
  return recipes;
}

}  // namespace deflake::runners
