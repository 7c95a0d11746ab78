#include "insights/comparison.hpp"

namespace deflake::insights {
namespace {

bool fails(Fate fate) { return fate >= Fate::failed; }

bool fails_everywhere(std::span<const Fate> fates) {
  return std::ranges::count_if(fates, fails) >= std::min<std::ptrdiff_t>(2, std::ssize(fates)) &&
         std::ranges::none_of(fates, [](Fate fate) { return fate == Fate::passed || fate == Fate::flaky; });
}

void add_cells(std::vector<FileCounts>& sum, const std::vector<FileCounts>& cells) {
  sum.resize(cells.size());
  for (std::size_t side = 0; side < cells.size(); ++side) sum[side] += cells[side];
}

std::vector<ComparedFile> by_difference(std::map<std::string, ComparedFile>&& named) {
  std::vector<ComparedFile> rows;
  rows.reserve(named.size());
  for (auto& [name, row] : named) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, std::greater{}, [](const ComparedFile& row) {
    const auto [least, most] = std::ranges::minmax(row.cells, {}, &FileCounts::failed);
    return std::array{most.failed() - least.failed(), most.failed(),
                      std::ranges::max(row.cells, {}, &FileCounts::flaky).flaky};
  });
  return rows;
}

// Those with a failure, less any that holds just what a folder within it holds.
std::vector<ComparedFile> folders_of(const std::vector<ComparedFile>& files) {
  std::map<std::string, ComparedFile> folders;
  std::map<std::string, std::set<std::string>> contents;
  for (const auto& [path, cells, failing] : files) {
    for (auto end = path.find('/', 1); end != path.npos; end = path.find('/', end + 1)) {
      const auto name = path.substr(0, end);
      add_cells(folders.try_emplace(name, ComparedFile{name}).first->second.cells, cells);
      contents[name].insert(path.substr(0, path.find('/', end + 1)));
    }
  }
  std::erase_if(folders, [&](const auto& folder) {
    return contents[folder.first].size() < 2 ||
           std::ranges::max(folder.second.cells, {}, &FileCounts::failed).failed() == 0;
  });
  return by_difference(std::move(folders));
}

bool passed_in(const ComparedRun& run, const Failure& wanted) {
  const auto key_of = [](const Failure& failure) { return std::tie(failure.test, failure.variant); };
  const auto own = std::ranges::lower_bound(run.failures, key_of(wanted), {}, key_of);
  if (own != run.failures.end() && key_of(*own) == key_of(wanted)) return passes_in(own->attempts) > 0;
  return std::ranges::any_of(run.parts, [&](const RunPart& part) {
    return part.variant == wanted.variant && has_test(part.ran, wanted.test);
  });
}

template <class Key>
Difference::Groups<Key> largest_first(const std::map<Key, std::vector<TestId>>& named) {
  Difference::Groups<Key> groups{named.begin(), named.end()};
  std::ranges::stable_sort(groups, std::greater{}, [](const auto& group) { return group.second.size(); });
  return groups;
}

std::vector<Difference> differences_in(const std::vector<ComparedFile>& files) {
  struct Found {
    std::int64_t tests = 0;
    std::map<std::string, std::vector<TestId>> by_suite;
    std::map<SignatureId, std::vector<TestId>> by_failure;
  };
  std::map<std::pair<Spread, std::size_t>, Found> all;
  for (const auto& file : files) {
    for (const auto& [test, fates, spread, side, signature] : file.failing) {
      if (!spread) continue;
      auto& found = all[{*spread, spread == Spread::only_here ? side : 0}];
      ++found.tests;
      found.by_suite[test.suite.empty() ? file.name : test.suite].push_back(test.id);
      found.by_failure[signature].push_back(test.id);
    }
  }
  std::vector<Difference> differences;
  differences.reserve(all.size());
  for (const auto& [key, found] : all)
    differences.push_back(
        {key.first, key.second, found.tests, largest_first(found.by_suite), largest_first(found.by_failure)});
  return differences;
}

std::string summary_of(const Comparison& result) {
  const auto& totals = result.totals;
  const auto best = std::ranges::min_element(totals, {}, &FileCounts::failed) - totals.begin();
  const auto worst = std::ranges::max_element(totals, {}, &FileCounts::failed) - totals.begin();
  const auto gap = totals[worst].failed() - totals[best].failed();
  const auto failures = count_of(totals[worst].failed(), "failure");
  if (totals.size() == 1) return fmt::format("{} has {}.", result.sides.front().label, failures);
  if (gap == 0)
    return totals[worst].failed() == 0 ? "Nothing fails on any of them."
                                       : fmt::format("Each of them has {}.", failures);

  // The narrowest folder that holds most of the difference, or else the file that holds the most.
  const auto gap_in = [&](const ComparedFile& row) { return row.cells[worst].failed() - row.cells[best].failed(); };
  const auto* part = &*std::ranges::max_element(result.files, {}, gap_in);
  const auto holds_most = [&](const ComparedFile& row) { return gap_in(row) * 2 > gap; };
  const bool in_one_file = holds_most(*part);
  for (const auto& folder : result.folders) {
    if (!in_one_file && holds_most(folder) && (!holds_most(*part) || folder.name.size() > part->name.size()))
      part = &folder;
  }
  return fmt::format("{} has {} and {} has {}. {} is in {}: {} against {}.", result.sides[worst].label, failures,
                     result.sides[best].label, totals[best].failed(),
                     gap_in(*part) >= gap ? "The difference"
                     : holds_most(*part)  ? "Most of the difference"
                                          : "The largest part of the difference",
                     part->name, part->cells[worst].failed(), part->cells[best].failed());
}

}  // namespace

std::string test_file_of(std::string_view file, std::string_view suite) {
  std::string name{file};
  if (file.empty()) {
    const auto last = suite.rfind('.');
    const bool ends_in_class = last != suite.npos && last + 1 < suite.size() && std::isupper(suite[last + 1]) != 0;
    const bool is_python = contains(suite, "test_") && !contains(suite, "/");
    name = is_python ? replace_all(suite.substr(0, ends_in_class ? last : suite.npos), ".", "/") : std::string{suite};
  }
  if (name.ends_with(".py")) name.resize(name.size() - 3);
  if (name.starts_with("test/") || name.starts_with("tests/")) name.erase(0, name.find('/') + 1);
  return name.empty() ? "(no file)" : name;
}

void Comparer::raise(std::size_t side, TestId test, Fate fate) {
  auto& known = fates_[side][test];
  known = std::max(known, fate);
  first_ = std::min(first_, test);
  last_ = std::max(last_, test);
}

void Comparer::add(std::size_t side, std::span<const ComparedRun> runs) {
  for (const auto& run : runs) {
    for (const auto& part : run.parts) {
      for (const auto test : part.skipped) raise(side, test, Fate::skipped);
      for (const auto test : part.ran) raise(side, test, Fate::passed);
    }
    for (const auto& failure : run.failures) {
      const bool flaky = std::ranges::any_of(
          runs, [&](const ComparedRun& other) { return other.job == run.job && passed_in(other, failure); });
      const auto fate = flaky ? Fate::flaky : failure.is_error ? Fate::error : Fate::failed;
      if (fate > fates_[side].at(failure.test)) failures_[side][failure.test] = failure;
      raise(side, failure.test, fate);
    }
  }
}

void Comparer::add(std::size_t side, const FileTotals& totals) {
  const auto& [file, counts, errors] = totals;
  row_for(file, "").cells[side] += {.tests = counts.total(),
                                    .failures = counts.failed - errors,
                                    .errors = errors,
                                    .skipped = counts.skipped,
                                    .unnamed = counts.failed};
}

ComparedFile& Comparer::row_for(const std::string& file, const std::string& suite) {
  if (last_row_ != nullptr && last_file_and_suite_.first == file && last_file_and_suite_.second == suite)
    return *last_row_;
  const auto name = shorten(test_file_of(file, suite), 500);
  last_file_and_suite_ = {file, suite};
  last_row_ = &files_.try_emplace(name, ComparedFile{name, std::vector<FileCounts>(fates_.size())}).first->second;
  return *last_row_;
}

void Comparer::count(const Test& test) {
  auto& fates = of_one_test_;
  std::ranges::transform(fates_, fates.begin(), [&](const auto& side) { return side.at(test.id); });
  const auto worst = std::ranges::max(fates);
  if (worst == Fate::absent) return;
  auto& row = row_for(test.file, test.suite);
  std::optional<Spread> spread;
  if (fails(worst))
    spread = fails_everywhere(fates)                   ? Spread::everywhere
             : std::ranges::count_if(fates, fails) > 1 ? Spread::on_some
                                                       : Spread::only_here;
  for (std::size_t side = 0; side < fates.size(); ++side) {
    auto& cell = row.cells[side];
    const auto fate = fates[side];
    if (fate != Fate::absent) ++cell.tests;
    if (fate == Fate::skipped) ++cell.skipped;
    if (fate == Fate::flaky) ++cell.flaky;
    if (!fails(fate)) continue;
    ++(fate == Fate::error ? cell.errors : cell.failures);
    ++(spread == Spread::everywhere ? cell.everywhere : spread == Spread::on_some ? cell.on_some : cell.only_here);
  }
  if (worst < Fate::flaky) return;
  const std::size_t side =
      (spread ? std::ranges::find_if(fates, fails) : std::ranges::find(fates, worst)) - fates.begin();
  row.failing.push_back({test, fates, spread, side, failures_[side].at(test.id).signature});
}

Comparison Comparer::finish(std::vector<Side> sides, std::optional<std::int64_t> budget) {
  Comparison result{.totals = std::vector<FileCounts>(fates_.size()), .budget = budget};
  for (auto& [name, row] : files_) {
    add_cells(result.totals, row.cells);
    std::ranges::stable_sort(row.failing, {}, [](const ComparedTest& test) {
      return std::pair{std::ranges::none_of(test.fates, fails), fails_everywhere(test.fates)};
    });
  }
  result.sides = std::move(sides);
  result.files = by_difference(std::move(files_));
  result.folders = folders_of(result.files);
  result.differences = differences_in(result.files);
  result.summary = summary_of(result);
  for (const auto& side : result.sides) {
    if (side.problems > 0)
      result.summary += fmt::format(" But {} is incomplete: it crashed, had a problem or lacks a shard.", side.label);
  }
  return result;
}

}  // namespace deflake::insights
