#include "reports/formats/shared/json.hpp"

#include <charconv>

#include <nlohmann/json.hpp>

#include "util/text.hpp"

namespace deflake::reports {
namespace {

// The value of a \uXXXX escape at the start of `text`, or 0.
unsigned escaped_unit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !consume(text, "\\u")) return 0;
  return std::from_chars(text.data(), text.data() + 4, unit, 16).ptr == text.data() + 4 ? unit : 0;
}

// Python writes these words for numbers that JSON does not have.
std::size_t non_number_size(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

std::string repair(std::string_view text) {
  std::string repaired;
  repaired.reserve(text.size());
  bool in_string = false;
  while (!text.empty()) {
    const char c = text.front();
    std::size_t size = 1;
    if (const auto unit = escaped_unit(text); unit >= 0xD800 && unit <= 0xDFFF) {
      const auto next = escaped_unit(text.substr(6));
      const bool pair = unit < 0xDC00 && next >= 0xDC00 && next <= 0xDFFF;
      size = pair ? 12 : 6;
      repaired += pair ? text.substr(0, size) : replacement_character;
    } else if (const auto word = in_string ? 0 : non_number_size(text); word > 0) {
      size = word;
      repaired += "null";
    } else if (in_string && c != '\n' && is_control(c)) {
      repaired += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      if (c == '"') in_string = !in_string;
      if (c == '\\') size = std::min<std::size_t>(2, text.size());
      repaired += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return repaired;
}

// simdjson is fast but cannot say where an error is, so a second parser finds it.
struct ErrorFinder : nlohmann::json_sax<nlohmann::json> {
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t read, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    bytes_read = read;
    return false;
  }

  std::size_t bytes_read = 0;
};

}  // namespace

std::optional<Json> JsonParser::parse(std::string_view text) {
  if (parser_.capacity() < text.size() && parser_.allocate(text.size() * 5 / 4, nesting_) != simdjson::SUCCESS) {
    throw std::bad_alloc{};
  }
  Json value;
  error_ = parser_.parse(text.data(), text.size()).get(value);
  if (error_ != simdjson::SUCCESS && error_ != simdjson::DEPTH_ERROR) {
    error_ = parser_.parse(repair(text)).get(value);
  }
  return error_ == simdjson::SUCCESS ? std::optional{value} : std::nullopt;
}

Error JsonParser::explain(std::string_view text, std::size_t first_line) const {
  if (error_ == simdjson::DEPTH_ERROR) {
    return {Errc::invalid, fmt::format("line {}: the JSON is nested more than {} deep", first_line, nesting_)};
  }
  const auto repaired = repair(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  ErrorFinder finder;
  if (nlohmann::json::sax_parse(repaired, &finder)) {
    return {Errc::malformed, "the JSON holds a number too large to read; put it in quotes"};
  }
  const auto at = std::min(std::max<std::size_t>(finder.bytes_read, 1) - 1, repaired.size());
  const auto line = first_line - 1 + line_at(repaired, at);
  if (at == repaired.size()) {
    return {Errc::malformed, fmt::format("line {}: the JSON is cut off. Did the program writing it stop early?", line)};
  }
  auto from = std::max(repaired.rfind('\n', at - std::min<std::size_t>(at, 1)) + 1, at - std::min<std::size_t>(at, 40));
  auto around = std::string_view{repaired}.substr(from, at - from + 20);
  return {Errc::malformed, fmt::format("line {}: the JSON is malformed near {}", line, quote(trim(take_line(around))))};
}

std::string_view string_member(Json object, std::string_view key) {
  std::string_view text;
  return object[key].get(text) == simdjson::SUCCESS ? text : std::string_view{};
}

std::optional<std::string> scalar_text(Json value) {
  if (value.is_string()) return std::string{value.get_string().value()};
  if (value.is_bool()) return value.get_bool().value() ? "true" : "false";
  if (value.is_int64()) return std::to_string(value.get_int64().value());
  if (value.is_uint64()) return std::to_string(value.get_uint64().value());
  if (value.is_number()) return fmt::format("{}", value.get_double().value());
  return std::nullopt;
}

}  // namespace deflake::reports
