#include "storage/projects/scrubbing.hpp"

#include "storage/flakes/flaky_tests.hpp"
#include "storage/packing.hpp"

namespace deflake::storage {
namespace {

constexpr std::int64_t rows_scrubbed_at_once = 500;

enum class Form { number, text, json, packed };

struct Column {
  std::string_view name;
  Form form = Form::number;
};

struct ScrubbedTable {
  std::string_view name;
  std::vector<Column> key;
  std::vector<Column> texts;
};

const std::vector<ScrubbedTable>& scrubbed_tables() {
  using enum Form;
  static const std::vector<ScrubbedTable> tables{
      {"failures",
       {{"run"}, {"test"}, {"variant", text}},
       {{"message", text}, {"reason", text}, {"particulars", json}}},
      {"samples", {{"test"}, {"signature"}, {"run"}}, {{"message", packed}, {"trace", packed}}},
      {"findings", {{"run"}, {"test"}}, {{"reason", text}, {"message", text}, {"command", text}}},
      {"recipes", {{"run"}}, {{"recipe", json}}},
      {"diagnoses", {{"test"}, {"platform", text}}, {{"diagnosis", json}}},
      {"signatures", {{"id"}}, {{"text", text}}},
      {"incidents", {{"id"}}, {{"message", text}}},
      {"runs", {{"id"}}, {{"problems", json}, {"warnings", json}, {"proofs", json}}},
      {"decisions", {{"id"}}, {{"reason", text}, {"evidence", json}}},
      {"quarantines", {{"id"}}, {{"state", json}}},
      {"listings", {{"quarantine"}, {"added"}}, {{"listing", json}}},
      {"merges", {{"test"}}, {{"its_entry", json}, {"other_entry", json}}},
      {"tasks", {{"channel", text}, {"id"}}, {{"payload", json}}}};
  return tables;
}

std::string names_in(const std::vector<Column>& columns) {
  std::vector<std::string_view> names(columns.size());
  std::ranges::transform(columns, names.begin(), &Column::name);
  return join(names, ", ");
}

Value read_key(Rows& rows, const Column& column) {
  std::int64_t number = 0;
  std::string text;
  column.form == Form::number ? rows.read(number) : rows.read(text);
  return column.form == Form::number ? Value{number} : Value{text};
}

// Nullopt where it stays as it is.
std::optional<Value> scrub_column(Rows& rows, Form form, const Scrubber::Redact& redact) {
  std::optional<Blob> stored;
  rows.read(stored);
  if (!stored || stored->bytes.empty()) return std::nullopt;
  auto text = form == Form::packed ? unpack_text(stored->bytes) : stored->bytes;
  if (!(form == Form::json ? change_strings_in(text, redact) : redact(text))) return std::nullopt;
  return form == Form::packed ? Value{Blob{pack_text(text)}} : Value{std::move(text)};
}

}  // namespace

bool Scrubber::step(Transaction& db) {
  const auto& table = scrubbed_tables().at(table_);
  const auto key = names_in(table.key);
  const auto key_values = placeholders(table.key.size(), 2);
  for (auto column = after_.size(); column < table.key.size(); ++column)
    after_.push_back(table.key[column].form == Form::number ? Value{INT64_MIN} : Value{std::string{}});
  std::vector<std::pair<std::string_view, std::vector<Value>>> updates;
  std::int64_t read = 0;
  db.read_aside([&] {
    const auto sql = fmt::format("SELECT {0}, {1} FROM {2} WHERE project = ?1 AND ({0}) > ({3}) ORDER BY {0} LIMIT {4}",
                                 key, names_in(table.texts), table.name, key_values, rows_scrubbed_at_once);
    std::vector<Value> row{db.project.id.value};
    row.insert(row.end(), after_.begin(), after_.end());
    for (auto rows = db.connection().query(sql, row); rows.next(); ++read) {
      for (std::size_t at = 0; at < after_.size(); ++at) row[at + 1] = after_[at] = read_key(rows, table.key[at]);
      for (const auto& column : table.texts) {
        if (auto value = scrub_column(rows, column.form, redact_))
          updates.emplace_back(column.name, row).second.push_back(std::move(*value));
      }
    }
  });
  for (const auto& [column, values] : updates)
    db.execute_with(fmt::format("UPDATE {} SET {} = ?{} WHERE project = ?1 AND ({}) = ({})", table.name, column,
                                values.size(), key, key_values),
                    values);
  changed_ += std::ssize(updates);
  if (read == rows_scrubbed_at_once) return true;
  after_.clear();
  if (++table_ < scrubbed_tables().size()) return true;
  note_all_flakes_changed(db);
  return false;
}

}  // namespace deflake::storage
