#include "model/object_reader.hpp"

namespace deflake {

using nlohmann::json;

namespace {

bool is_deeper_than(const json& value, int depth) {
  return value.is_structured() && std::any_of(value.begin(), value.end(), [&](const json& member) {
           return depth == 0 || is_deeper_than(member, depth - 1);
         });
}

}  // namespace

Result<json> parse_object(std::string_view body) {
  // Copying or printing a deeply nested value would overflow the stack.
  constexpr int max_depth = 10;
  try {
    auto object = json::parse(body);
    if (is_deeper_than(object, max_depth))
      return fail(Errc::malformed, "The body is nested more than {} deep", max_depth);
    if (!object.is_object()) return fail(Errc::malformed, "The body must be a JSON object");
    return object;
  } catch (const json::exception& error) {
    const std::string_view what = error.what();
    return fail(Errc::malformed, "The body is not JSON: {}", shorten(what.substr(what.find("] ") + 2), 200));
  }
}

void ObjectReader::allow_only(const std::vector<std::string_view>& known) {
  for (const auto& field : object_.items()) {
    if (error_ || std::ranges::count(known, field.key()) > 0) continue;
    const auto meant = likely_meant(field.key(), known);
    error_ = {Errc::invalid,
              fmt::format("Unknown field {}. {}", quote(field.key()),
                          meant ? fmt::format("Did you mean '{}'?", *meant) : "The fields are " + join(known, ", "))};
  }
}

const json* ObjectReader::find(std::string_view name) const {
  const auto found = object_.find(std::string{name});
  return found == object_.end() || found->is_null() ? nullptr : &*found;
}

void ObjectReader::refuse(std::string detail) {
  if (!error_) error_ = {Errc::invalid, std::move(detail)};
}

void ObjectReader::reject(std::string_view name, std::string_view expected) {
  if (error_) return;
  const auto* value = find(name);
  const auto given = value == nullptr ? "" : ", not " + shorten(value->dump(), 120);
  error_ = {Errc::invalid, fmt::format("'{}' must be {}{}", name, expected, given)};
}

std::string ObjectReader::text(std::string_view name, std::size_t max_size) {
  const auto* value = find(name);
  if (value == nullptr) return "";
  if (!value->is_string() || value->get_ref<const std::string&>().size() > max_size) {
    reject(name, fmt::format("text of at most {} bytes", max_size));
    return "";
  }
  return replace_all(value->get_ref<const std::string&>(), {"\0", 1}, replacement_character);
}

std::optional<std::int64_t> ObjectReader::positive_integer(std::string_view name) {
  const auto* value = find(name);
  if (value == nullptr) return std::nullopt;
  const auto number = parse_integer(value->is_string() ? value->get<std::string>() : value->dump());
  if (number.value_or(0) < 1) reject(name, "a whole number of 1 or more");
  return number;
}

std::optional<std::int64_t> ObjectReader::integer(std::string_view name, std::int64_t least, std::int64_t most) {
  const auto* value = find(name);
  if (value == nullptr) return std::nullopt;
  const auto number = parse_integer(value->is_string() ? value->get<std::string>() : value->dump());
  if (!number || *number < least || *number > most)
    reject(name, fmt::format("a whole number from {} to {}", least, most));
  return number;
}

std::vector<std::string> ObjectReader::texts(std::string_view name, std::size_t most, std::size_t max_size) {
  const auto* list = find(name);
  if (list == nullptr) return {};
  const auto fits = [&](const json& item) {
    return item.is_string() && item.get_ref<const std::string&>().size() <= max_size;
  };
  if (!list->is_array() || list->size() > most || !std::all_of(list->begin(), list->end(), fits))
    return reject(name, fmt::format("a list of at most {} texts of at most {} bytes", most, max_size)),
           std::vector<std::string>{};
  auto all = list->get<std::vector<std::string>>();
  for (auto& item : all) item = replace_all(item, {"\0", 1}, replacement_character);
  return all;
}

void ObjectReader::object(std::string_view name, const std::function<void(ObjectReader&)>& use) {
  const auto* value = find(name);
  if (value == nullptr) return;
  if (!value->is_object()) return reject(name, "an object");
  ObjectReader inner{*value};
  use(inner);
  if (inner.error()) refuse(fmt::format("{}: {}", name, inner.error()->detail));
}

void ObjectReader::objects(std::string_view name, std::size_t most, const std::function<void(ObjectReader&)>& use) {
  const auto* list = find(name);
  if (list == nullptr) return;
  if (!list->is_array() || list->size() > most) return reject(name, fmt::format("a list of at most {} items", most));
  for (std::size_t index = 0; index < list->size(); ++index) {
    ObjectReader inner{(*list)[index]};
    use(inner);
    if (inner.error()) return refuse(fmt::format("{}[{}]: {}", name, index, inner.error()->detail));
  }
}

std::optional<TimePoint> ObjectReader::time(std::string_view name) {
  const auto* value = find(name);
  if (value == nullptr) return std::nullopt;
  const auto time = parse_time(value->is_string() ? value->get<std::string>() : value->dump());
  if (!time) reject(name, "a time such as 2025-01-31T14:30:00Z");
  return time;
}

bool ObjectReader::flag(std::string_view name) {
  const auto* value = find(name);
  if (value == nullptr) return false;
  const auto flag = parse_boolean(value->is_string() ? value->get<std::string>() : value->dump());
  if (!flag) reject(name, "true or false");
  return flag.value_or(false);
}

TestPattern ObjectReader::test_pattern() {
  const auto glob = [&](std::string_view name) {
    auto given = text(name, 2000);
    return given.find_first_not_of('*') == given.npos ? "*" : given;
  };
  return {glob("suite"), glob("name"), glob("file")};
}

Platforms ObjectReader::platforms(std::string_view name) {
  const auto* value = find(name);
  Platforms platforms;
  for (const auto& element : value == nullptr ? json::array() : value->is_array() ? *value : json::array({*value})) {
    const auto platform = normalise_platform(element.is_string() ? element.get<std::string>() : "");
    if (!platform) reject(name, R"(a list of platforms such as ["linux", "rocm"], or empty for all)");
    platforms.insert(platform.value_or(""));
  }
  return platforms;
}

}  // namespace deflake
