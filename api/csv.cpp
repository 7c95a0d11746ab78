#include "api/csv.hpp"

#include "util/regex.hpp"
#include "wire/json.hpp"

namespace deflake::api {
namespace {

using wire::Json;

// A spreadsheet would run it as a formula, or read it as a number, a date or a truth value.
bool would_be_converted(const std::string& text) {
  static const RE2 pattern{
      R"(^[\s\pZ\pC]*[=+\-@＝＋－＠]|^[\t\r]|^#[A-Z]|^[\s$(.]*\d[\d\s.,:/%)eE+-]*(?i:[ap]m?)?$|(?i:^(?:true|false)$))"
      R"(|(?i:^[\d\s,./-]*(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?[\d\s,./:-]*$))"};
  return finds(pattern, text);
}

std::string cell_of(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  const auto& text = value.get_ref<const std::string&>();
  return fmt::format("\"{}{}\"", would_be_converted(text) ? "'" : "", replace_all(text, "\"", "\"\""));
}

// A list of plain values is one cell. One of objects has columns for each, if they name their column or platform.
void flatten(const Json& value, const std::string& name, Json& row) {
  if (value.is_object()) {
    for (const auto& field : value.items()) flatten(field.value(), join_present({name, field.key()}, "."), row);
  } else if (!value.is_array()) {
    row[name] = value;
  } else if (value.empty() || !value.front().is_object()) {
    std::vector<std::string> words;
    for (const auto& item : value) words.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    row[name] = wire::or_null(join(words, " "));
  } else {
    const auto* const key = value.front().contains("column") ? "column" : "platform";
    for (auto item : value) {
      const auto label = item.value(key, "");
      if (item.erase(key) > 0) flatten(item, join_present({name, label}, "."), row);
    }
  }
}

// Rows within rows also get the plain fields of their parent.
void collect(const Json& value, std::span<const std::string_view> path, const Json& inherited,
             std::vector<Json>& rows) {
  if (value.is_array()) {
    for (const auto& item : value) {
      auto row = inherited;
      for (const auto& field : item.items()) {
        if (path.empty() || field.value().is_primitive()) flatten(field.value(), field.key(), row);
      }
      path.empty() ? rows.push_back(std::move(row)) : collect(item, path, row, rows);
    }
  } else if (!path.empty()) {
    collect(value.at(std::string{path.front()}), path.subspan(1), inherited, rows);
  }
}

std::string csv_of(const std::vector<Json>& rows) {
  auto header = Json::object();
  for (const auto& row : rows) {
    for (const auto& field : row.items()) header[field.key()] = field.key();
  }
  std::string text = "\xEF\xBB\xBF";  // Without it, Excel does not take the file for UTF-8.
  const auto add = [&](const Json& row) {
    std::vector<std::string> cells;
    for (const auto& column : header.items()) cells.push_back(cell_of(row.value(column.key(), Json{})));
    text += join(cells, ",") + "\r\n";
  };
  if (!rows.empty()) add(header);
  std::ranges::for_each(rows, add);
  return text;
}

}  // namespace

Response export_csv(const Route& route, const Context& context) {
  auto query = context.query;
  query.erase("format");
  query.erase("limit");
  query[for_export] = "true";
  auto answer = route.handler(context.with(query));
  if (answer.status != 200) return answer;
  const auto page = Json::parse(std::exchange(answer.body, {}));
  std::vector<Json> rows;
  collect(page, split(route.table, "/"), Json::object(), rows);
  if (std::ssize(rows) > most_exported)
    return problem(
        422, fmt::format("That is over {} rows. Filter them, or page through the JSON", with_commas(most_exported)));

  const auto name = replace_all(replace_all(route.path.substr(route.path.find('}') + 1), "/{id}", ""), "/{commit}", "");
  Response response{200,
                    csv_of(rows),
                    "text/csv; charset=utf-8",
                    {{"Content-Disposition", fmt::format(R"(attachment; filename="{}{}.csv")", context.call.project,
                                                         replace_all(name, "/", "-"))}}};
  return page.value("stale", false) ? marked_stale(std::move(response)) : std::move(response);
}

}  // namespace deflake::api
