#include "api/pages/charts.hpp"

#include <cmath>
#include <utility>

#include "api/pages/filters.hpp"

namespace deflake::api::pages {
namespace {

using wire::Json;

std::string percent(double share) { return fmt::format("{:.2f}%", share * 100); }

// The middle of one of `count` equal slots.
double slot(std::size_t index, std::size_t count) {
  return (static_cast<double>(index) + 0.5) / static_cast<double>(count);
}

Json bar(std::size_t index, std::size_t count, double height) {
  const auto width = 0.72 / static_cast<double>(count);
  return {{"x", percent(slot(index, count) - width / 2)},
          {"width", percent(width)},
          {"y", percent(1 - height)},
          {"height", percent(height)}};
}

// A round, even number, so that its half is whole too.
std::int64_t axis_top(std::int64_t most) {
  for (std::int64_t scale = 1;; scale *= 10) {
    for (const auto step : {2, 4, 6, 10}) {
      if (step * scale >= most) return step * scale;
    }
  }
}

double positive(const Json& value) { return value.is_number() && value > 0 ? value.get<double>() : 0; }

}  // namespace

Json bar_chart(const Json& days, const char* field, std::string_view noun) {
  std::int64_t most = 0;
  for (const auto& day : days) most = std::max(most, day.at(field).get<std::int64_t>());
  const auto top = axis_top(most);
  Json chart{{"bars", Json::array()}, {"ticks", Json::array()}, {"labels", Json::array()}};
  for (const auto half : {0, 1, 2})
    chart["ticks"].push_back({{"y", percent(1 - half / 2.0)}, {"text", with_commas(top * half / 2)}});
  const auto count = days.size();
  for (std::size_t index = 0; index < count; ++index) {
    const auto value = days[index].at(field).get<std::int64_t>();
    const auto date = describe_day(days[index].at("date").get<std::string>());
    auto mark = bar(index, count, static_cast<double>(value) / static_cast<double>(top));
    mark["text"] = days[index].contains("runs") ? fmt::format("{}: {} in {}", date, count_of(value, noun),
                                                              count_of(days[index].at("runs"), "run"))
                                                : fmt::format("The week from {}: {}", date, count_of(value, noun));
    chart["bars"].push_back(std::move(mark));
    if ((count - 1 - index) % (count / 4 + 1) == 0)
      chart["labels"].push_back({{"x", percent(slot(index, count))}, {"text", date}});
  }
  return chart;
}

Json spark_bars(const Json& counts) {
  const auto most = std::max(std::max_element(counts.begin(), counts.end())->get<double>(), 3.0);
  auto bars = Json::array();
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0)
      bars.push_back(bar(index, counts.size(), std::max(counts[index].get<double>() / most, 0.12)));
  }
  return bars;
}

Json duration_line(const Json& cells) {
  std::vector<double> durations;
  for (const auto& cell : cells) {
    if (cell.at("duration").is_number()) durations.push_back(cell.at("duration"));
  }
  if (durations.empty()) return nullptr;
  const auto [least, most] = std::ranges::minmax(durations);
  std::string points;
  for (std::size_t index = 0; index < durations.size(); ++index) {
    points += fmt::format("{:.1f},{:.1f} ", slot(index, durations.size()) * 100,
                          95 - durations[index] / std::max(most, 0.001) * 90);
  }
  return {
      {"points", durations.size() > 1 ? points : ""}, {"least", least}, {"most", most}, {"newest", durations.back()}};
}

Json mismatch_plot(const Json& platform, const Json& all) {
  std::vector<double> exponents;
  for (const auto& other : all) {
    for (const auto& seen : other.at("mismatches")) {
      for (const auto* field : {"absolute", "allowed_absolute"}) {
        if (const auto value = positive(seen.at(field)); value > 0) exponents.push_back(std::log10(value));
      }
    }
  }
  const auto low = exponents.empty() ? -6 : static_cast<int>(std::ceil(std::ranges::min(exponents))) - 1;
  const auto high = exponents.empty() ? 0 : static_cast<int>(std::floor(std::ranges::max(exponents))) + 1;
  const auto height = [&](double exponent) { return percent(1 - (exponent - low) / (high - low)); };

  Json plot{
      {"ticks", Json::array()}, {"observed", Json::array()}, {"allowed", Json::array()}, {"not_finite", Json::array()}};
  for (auto exponent = high; exponent >= low; exponent -= (high - low) / 6 + 1)
    plot["ticks"].push_back({{"y", height(exponent)}, {"text", fmt::format("1e{}", exponent)}});
  const auto& mismatches = platform.at("mismatches");
  for (std::size_t index = 0; index < mismatches.size(); ++index) {
    const auto& seen = mismatches[index];
    const auto x = slot(index, mismatches.size());
    const auto reach = slot(0, mismatches.size());
    if (seen.at("non_finite") == true) plot["not_finite"].push_back({{"x", percent(x)}});
    if (const auto value = positive(seen.at("absolute")); value > 0)
      plot["observed"].push_back(
          {{"x", percent(x)}, {"y", height(std::log10(value))}, {"value", value}, {"time", seen.at("time")}});
    if (const auto value = positive(seen.at("allowed_absolute")); value > 0)
      plot["allowed"].push_back({{"from", percent(x - reach)},
                                 {"to", percent(x + reach)},
                                 {"y", height(std::log10(value))},
                                 {"value", value}});
  }
  return plot;
}

}  // namespace deflake::api::pages
