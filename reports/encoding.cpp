#include "reports/encoding.hpp"

#include <unicode/ucnv.h>

#include "util/text.hpp"

namespace deflake::reports {
namespace {

// ICU's C interface, since that is the one which Windows and macOS ship.
std::string convert(std::string_view bytes, const char* from) {
  std::string text;
  auto status = U_ZERO_ERROR;
  const auto fill = [&] {
    status = U_ZERO_ERROR;
    return ucnv_convert("UTF-8", from, text.data(), static_cast<std::int32_t>(text.size()), bytes.data(),
                        static_cast<std::int32_t>(bytes.size()), &status);
  };
  text.resize(std::max(fill(), 0));  // With no room, it only measures.
  fill();
  return U_SUCCESS(status) ? std::move(text) : std::string{replacement_character};
}

std::string without_marks_or_nul(std::string text) {
  std::string_view rest = text;
  while (consume(rest, "\uFEFF")) continue;
  text.erase(0, text.size() - rest.size());
  // NULs at the end are padding; anywhere else they are some test's output.
  while (text.ends_with('\0') || text.ends_with('\x1A')) text.pop_back();
  return without_nul(std::move(text));
}

}  // namespace

Decoded decode_text(std::string bytes, const std::string& unmarked) {
  auto status = U_ZERO_ERROR;
  const auto* const marked =
      ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()), nullptr, &status);
  // ICU knows more marks than are in use, and that of UTF-7 is plain ASCII.
  const bool is_marked =
      marked != nullptr && is_among(marked, {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"});
  const std::string from = is_marked ? marked : unmarked;
  if (from == "UTF-8" && is_valid_utf8(bytes)) return {without_marks_or_nul(std::move(bytes))};
  return {without_marks_or_nul(convert(bytes, from.c_str())), from == "UTF-8"};
}

std::string to_utf8(std::string bytes) { return decode_text(std::move(bytes), "UTF-8").text; }

bool extends_ascii(const std::string& name) {
  auto status = U_ZERO_ERROR;
  return ucnv_countAliases(name.c_str(), &status) > 0 && convert("<?xml", name.c_str()) == "<?xml";
}

std::string without_nul(std::string text) {
  constexpr std::string_view nul{"\0", 1};
  return contains(text, nul) ? replace_all(text, nul, replacement_character) : std::move(text);
}

}  // namespace deflake::reports
