#include "insights/ranking.hpp"

#include <utility>

#include "detectors/statistics.hpp"
#include "util/regex.hpp"

namespace deflake::insights {
namespace {

constexpr std::size_t most_values = 24;

FamilyName named(std::string_view stem, std::string_view values, std::string_view separators) {
  const auto pieces = split(values, separators);
  return {std::string{stem}, {pieces.begin(), pieces.end()}};
}

Ranked family_from(std::vector<Ranked> members) {
  const auto& first = members.front().test;
  Ranked family{.test = {.suite = first.suite, .name = family_of(first.name).stem, .file = first.file}};
  for (const auto& member : members) {
    family.state = std::max(family.state, member.state);
    family.platforms.insert(member.platforms.begin(), member.platforms.end());
    family.owners.insert(member.owners.begin(), member.owners.end());
    family.harm += member.harm;
    family.last_failure = std::max(family.last_failure, member.last_failure);
    if (member.listed_since) family.note_listed(*member.listed_since, member.overdue);
    for (const auto& [day, failures] : member.daily) family.daily[day] += failures;
  }
  family.members = std::move(members);
  return family;
}

}  // namespace

FamilyName family_of(std::string_view name) {
  static const RE2 brackets{R"((?s)^([\pL\pN_]+(?:\([^\[]*\))?)\[(.+)\]$)"};
  static const RE2 arguments{R"((?s)^([^\s(]+)\((.+)\)$)"};
  static const RE2 subtest{R"((?s)^(\w+)/(.+)$)"};
  static const RE2 device{R"(^(test\w*?)_((?:cpu|cuda|xpu|mps|xla|hpu|meta)(?:_(?:b?float|u?int|complex|bool)\w*)*)$)"};
  if (const auto parts = groups<2>(brackets, name))
    return named(parts->at(0), parts->at(1), contains(parts->at(1), ",") ? "," : "-");
  if (const auto parts = groups<2>(arguments, name)) return named(parts->at(0), parts->at(1), ",");
  if (const auto parts = groups<2>(subtest, name)) return named(parts->at(0), parts->at(1), "/");
  if (const auto parts = groups<2>(device, name)) return named(parts->at(0), parts->at(1), "_");
  return {std::string{name}};
}

void rank(std::vector<Ranked>& items, RankOrder order) {
  const auto weight = [order](const Ranked& item) -> std::array<std::int64_t, 3> {
    const auto& [failures, builds, lost, reruns] = item.harm;
    if (order == RankOrder::age)
      return {-item.listed_since.value_or(TimePoint::max()).time_since_epoch().count(), builds, lost};
    if (order == RankOrder::time) return {lost, builds, failures};
    if (order == RankOrder::failures) return {failures, builds, lost};
    if (order == RankOrder::recent)
      return {item.last_failure.value_or(TimePoint{}).time_since_epoch().count(), builds, lost};
    return {builds, lost, failures};
  };
  std::ranges::stable_sort(items, std::greater{}, weight);
}

std::vector<Ranked> fold_families(std::vector<Ranked> tests) {
  std::vector<Ranked> items;
  std::map<std::pair<std::string, std::string>, std::vector<Ranked>> families;
  for (auto& ranked : tests) {
    const auto name = family_of(ranked.test.name);
    (name.values.empty() ? items : families[{ranked.test.suite, name.stem}]).push_back(std::move(ranked));
  }
  for (auto& [name, members] : families)
    items.push_back(members.size() == 1 ? std::move(members.front()) : family_from(std::move(members)));
  return items;
}

void describe_family(Ranked& family, std::span<const Test> relatives) {
  std::map<std::string, bool> fails;
  for (const auto& test : relatives) fails[test.name] = false;
  for (const auto& member : family.members) fails[member.test.name] = true;

  std::map<std::pair<std::size_t, std::string>, ParameterValue> counted;
  for (const auto& [name, failing] : fails) {
    const auto [stem, values] = family_of(name);
    if (stem != family.test.name || values.empty()) continue;
    ++family.family_size;
    for (std::size_t position = 0; position < values.size(); ++position) {
      auto& count =
          counted.try_emplace({position, values[position]}, ParameterValue{position, values[position]}).first->second;
      ++count.tests;
      count.failing += failing ? 1 : 0;
    }
  }
  for (auto& [key, value] : counted) family.values.push_back(std::move(value));
  std::ranges::stable_sort(family.values, std::greater{}, &ParameterValue::failing);
  if (family.values.size() > most_values) family.values.resize(most_values);
  std::ranges::stable_sort(family.values, {}, &ParameterValue::position);
}

std::optional<Trend> trend_of(const Activity& now, const Activity& before) {
  if (now.runs == 0 || before.runs == 0) return std::nullopt;
  // With no change, the failures of both periods would be shared out as their runs are.
  const auto expected = static_cast<double>(now.runs) / static_cast<double>(now.runs + before.runs);
  const auto failures = now.harm.flaky_failures;
  const auto all = failures + before.harm.flaky_failures;
  if (all > 0 && detectors::rate_quantile(failures, all, 0.95) < expected) return Trend::better;
  if (all > 0 && detectors::rate_quantile(failures, all, 0.05) > expected) return Trend::worse;
  return Trend::steady;
}

}  // namespace deflake::insights
