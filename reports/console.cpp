#include "reports/console.hpp"

#include <re2/re2.h>

#include "model/text.hpp"

namespace deflake::reports {

std::string without_escapes(std::string_view text) {
  // pytest writes ESC into XML as "#x1B", and a terminal's copy may show it as "^[" or "␛".
  static const RE2 escape{
      R"(\x1B\[[0-?]*[ -/]*[@-~]|\x1B[\]_][^\x07\x1B\n]*(?:\x07|\x1B\\)|\x1B\(B|(?:#x1B|\^\[|␛)\[[\d;]*m)"};
  std::string plain{text};
  if (contains(text, "\x1B") || contains(text, "[0") || contains(text, "[3")) RE2::GlobalReplace(&plain, escape, "");
  return plain;
}

}  // namespace deflake::reports
