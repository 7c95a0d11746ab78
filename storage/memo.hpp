#pragma once

#include <any>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

namespace deflake::storage {

// Small answers that a project's writer has read, which its next writer need not ask for again. Each is of one table,
// and goes when that is written.
class Memo {
 public:
  const std::any* find(std::string_view table, const std::string& key) const;
  void keep(std::string_view table, std::string key, std::any answer);

  void forget(std::string_view table);
  // Of an INSERT, UPDATE or DELETE.
  void forget_table_of(std::string_view sql);

  std::int64_t changed = 0;  // It holds for as long as this is the project's.

 private:
  std::map<std::string, std::unordered_map<std::string, std::any>, std::less<>> tables_;
};

}  // namespace deflake::storage
