#include "storage/memo.hpp"

#include "util/text.hpp"

namespace deflake::storage {

constexpr std::size_t most_answers_of_a_table = 256;

const std::any* Memo::find(std::string_view table, const std::string& key) const {
  const auto answers = tables_.find(table);
  if (answers == tables_.end()) return nullptr;
  const auto found = answers->second.find(key);
  return found == answers->second.end() ? nullptr : &found->second;
}

void Memo::keep(std::string_view table, std::string key, std::any answer) {
  auto& answers = tables_[std::string{table}];
  if (answers.size() == most_answers_of_a_table) answers.clear();
  answers[std::move(key)] = std::move(answer);
}

void Memo::forget(std::string_view table) {
  if (const auto answers = tables_.find(table); answers != tables_.end()) tables_.erase(answers);
}

void Memo::forget_table_of(std::string_view sql) {
  if (!consume(sql, "INSERT INTO ") && !consume(sql, "UPDATE ") && !consume(sql, "DELETE FROM "))
    return tables_.clear();
  forget(sql.substr(0, sql.find(' ')));
}

}  // namespace deflake::storage
