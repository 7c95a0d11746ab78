#include "api/csv.hpp"

#include "util/embedded.hpp"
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

// An answer of this schema without values, with one item in each list along `path`.
Json blank_of(const Json& api, const Json& schema, std::span<const std::string_view> path, bool on_path) {
  if (schema.contains("$ref"))
    return blank_of(api, api.at(Json::json_pointer{schema.at("$ref").get<std::string>().substr(1)}), path, on_path);
  if (on_path && schema.contains("anyOf")) return blank_of(api, schema.at("anyOf").front(), path, true);
  if (on_path && schema.contains("items")) return Json::array({blank_of(api, schema.at("items"), path, true)});
  Json blank;
  if (!schema.contains("properties") || schema.value("type", Json{}).is_array()) return blank;
  for (const auto& field : schema.at("properties").items()) {
    const bool leads_on = on_path && !path.empty() && field.key() == path.front();
    blank[field.key()] = blank_of(api, field.value(), leads_on ? path.subspan(1) : path, leads_on);
  }
  return blank;
}

// A table without rows takes its columns from the OpenAPI file.
std::vector<Json> blank_rows(const Route& route) {
  static const auto api = Json::parse(embedded_api_files().front().content);
  const auto& answer = api.at("paths").at(std::string{route.path}).at("get").at("responses").at("200");
  const auto path = split(route.table, "/");
  std::vector<Json> rows;
  collect(blank_of(api, answer.at("content").at("application/json").at("schema"), path, true), path, Json::object(),
          rows);
  return rows;
}

std::string csv_of(const std::vector<Json>& rows, const std::vector<Json>& with_columns) {
  auto header = Json::object();
  for (const auto& row : with_columns) {
    for (const auto& field : row.items()) header[field.key()] = field.key();
  }
  std::string text = "\xEF\xBB\xBF";  // Without it, Excel does not take the file for UTF-8.
  const auto add = [&](const Json& row) {
    std::vector<std::string> cells;
    for (const auto& column : header.items()) cells.push_back(cell_of(row.value(column.key(), Json{})));
    text += join(cells, ",") + "\r\n";
  };
  add(header);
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
                    rows.empty() ? csv_of(rows, blank_rows(route)) : csv_of(rows, rows),
                    "text/csv; charset=utf-8",
                    {{"Content-Disposition", fmt::format(R"(attachment; filename="{}{}.csv")", context.call.project,
                                                         replace_all(name, "/", "-"))}}};
  return page.value("stale", false) ? marked_stale(std::move(response)) : std::move(response);
}

}  // namespace deflake::api
