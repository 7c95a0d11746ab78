#include "wire/comparison.hpp"

#include "util/names.hpp"
#include "wire/json.hpp"

namespace deflake::wire {
namespace {

// "2,661 tests, 12 failures, 7 errors".
std::string describe(const FileCounts& counts) {
  const auto part = [](std::int64_t count, std::string_view noun) {
    return count == 0 ? "" : fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
  };
  if (counts.tests == 0 && counts.failed() == 0) return "not run";
  return join_present({part(counts.tests, "test"), part(counts.failures, "failure"), part(counts.errors, "error")},
                      ", ");
}

Json cell_json(const Side& side, const FileCounts& counts) {
  return {{"column", side.label},
          {"tests", counts.tests},
          {"failed", counts.failed()},
          {"failures", counts.failures},
          {"errors", counts.errors},
          {"skipped", counts.skipped},
          {"everywhere", counts.everywhere},
          {"on_some", counts.on_some},
          {"only_here", counts.only_here},
          {"unnamed", counts.unnamed},
          {"flaky", counts.flaky},
          {"summary", describe(counts)}};
}

std::string table_code(std::string_view text) { return markdown_code(replace_all(text, "|", "\\|")); }

std::string markdown_row(const std::string& title, const std::vector<FileCounts>& cells) {
  auto line = "| " + title + " |";
  for (const auto& counts : cells) {
    const auto part = [](std::int64_t count, std::string_view what) {
      return count == 0 ? "" : fmt::format("{} {}", with_commas(count), what);
    };
    const auto kinds = join_present({part(counts.everywhere, "everywhere"), part(counts.on_some, "on some"),
                                     part(counts.only_here, "only here"), part(counts.flaky, "flaky")},
                                    ", ");
    line += fmt::format(" {}{} |", describe(counts), kinds.empty() ? "" : " (" + kinds + ")");
  }
  return line + "\n";
}

Json difference_json(const Difference& difference, const Comparison& comparison) {
  const auto suite_json = [](const auto& group) { return Json{{"suite", group.first}, {"test_ids", group.second}}; };
  const auto failure_json = [&](const auto& group) {
    return Json{
        {"signature", hex(group.first)}, {"message", comparison.messages.at(group.first)}, {"test_ids", group.second}};
  };
  return Fields{5}
      .add("fails", name_of(difference.spread))
      .add("only_in", difference.spread == Spread::only_here ? Json(comparison.sides[difference.side].label) : Json{})
      .add("tests", difference.tests)
      .add("suites", array_of(difference.by_suite, suite_json))
      .add("failures", array_of(difference.by_failure, failure_json))
      .take();
}

}  // namespace

std::string to_json(const Comparison& comparison, const Links& /*links*/) {
  const auto& sides = comparison.sides;
  const auto file_json = [&](const ComparedFile& file) {
    auto side = sides.begin();
    return Json{{"name", file.name},
                {"cells", array_of(file.cells, [&](const FileCounts& counts) { return cell_json(*side++, counts); })},
                {"failing", array_of(file.failing, [](const ComparedTest& failing) {
                   return joined(reference_to(failing.test),
                                 {{"outcomes", array_of(failing.fates, [](Fate fate) { return name_of(fate); })}});
                 })}};
  };
  auto total = comparison.totals.begin();
  const auto side_json = [&](const Side& side) {
    const auto& counts = *total++;
    return Json{{"label", side.label},
                {"commit", side.commit},
                {"runs", side.runs},
                {"problems", side.problems},
                {"total", cell_json(side, counts)},
                {"within_budget",
                 comparison.budget ? Json(counts.failed() <= *comparison.budget && side.problems == 0) : Json{}}};
  };
  return dump({{"summary", comparison.summary},
               {"failure_budget", or_null(comparison.budget)},
               {"columns", array_of(sides, side_json)},
               {"folders", array_of(comparison.folders, file_json)},
               {"files", array_of(comparison.files, file_json)},
               {"differences", array_of(comparison.differences,
                                        [&](const Difference& one) { return difference_json(one, comparison); })},
               {"markdown", to_markdown(comparison)}});
}

std::string compared_tests_json(const Comparison& comparison) {
  auto items = Json::array();
  for (const auto& file : comparison.files) {
    for (const auto& [test, fates, spread, side, signature] : file.failing) {
      auto column = comparison.sides.begin();
      const auto outcome_json = [&](Fate fate) {
        return Json{{"column", column++->label}, {"outcome", name_of(fate)}};
      };
      items.push_back(Fields{10, reference_to(test)}
                          .add("file", file.name)
                          .add("fails", spread ? Json(name_of(*spread)) : Json{})
                          .add("only_in", spread == Spread::only_here ? Json(comparison.sides[side].label) : Json{})
                          .add("outcomes", array_of(fates, outcome_json))
                          .add("signature", hex(signature))
                          .add("message", comparison.messages.at(signature))
                          .take());
    }
  }
  return dump(Fields{2}.add("items", std::move(items)).add("next", nullptr).take());
}

std::string to_markdown(const Comparison& comparison) {
  std::string head = "| Test file |";
  std::string rule = "|---|";
  std::string budget = fmt::format("| Against the budget of {} |", comparison.budget.value_or(0));
  auto total = comparison.totals.begin();
  for (const auto& side : comparison.sides) {
    const auto over = total++->failed() - comparison.budget.value_or(0);
    head += fmt::format(" {} |", table_code(side.label));
    rule += "---|";
    budget += over > 0            ? fmt::format(" {} over |", with_commas(over))
              : side.problems > 0 ? " incomplete |"
                                  : " within |";
  }
  auto text = fmt::format("{}\n\n{}\n{}\n", markdown_code(comparison.summary), head, rule);
  for (const auto& folder : comparison.folders)
    text += markdown_row(table_code(folder.name + "/") + " in all", folder.cells);
  for (const auto& file : comparison.files) {
    if (std::ranges::any_of(file.cells, [](const FileCounts& counts) { return counts.failed() + counts.flaky > 0; }))
      text += markdown_row(table_code(file.name), file.cells);
  }
  return text + markdown_row("**Total**", comparison.totals) + (comparison.budget ? budget + "\n" : "");
}

}  // namespace deflake::wire
