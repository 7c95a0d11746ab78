#include "reports/formats/shared/xml.hpp"

#include <charconv>

#include "reports/encoding.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace deflake::reports {
namespace {

struct Reference {
  std::uint32_t code = 0;
  std::size_t size = 0;  // 0 if there is none.
};

Reference character_reference(std::string_view text) {
  const auto whole = text.size();
  if (!consume(text, "&#")) return {};
  const int base = consume(text, "x") ? 16 : 10;
  std::uint32_t code = UINT32_MAX;
  const auto* const end = std::from_chars(text.data(), text.data() + text.size(), code, base).ptr;
  if (end == text.data() || !text.substr(end - text.data()).starts_with(';')) return {};
  return {code, whole - text.size() + (end - text.data()) + 1};
}

// pugixml cuts a text at &#0; and turns surrogates, which Java writes in pairs, into invalid UTF-8.
void repair_references(std::string& text) {
  const auto is_surrogate = [](std::uint32_t code, std::uint32_t first) {
    return code >= first && code < first + 0x400;
  };
  std::string repaired;
  std::size_t copied = 0;
  for (auto at = text.find("&#"); at != text.npos; at = text.find("&#", std::max(at + 1, copied))) {
    const auto [code, size] = character_reference(std::string_view{text}.substr(at));
    if (size == 0 || (code != 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF))) continue;
    const auto next = character_reference(std::string_view{text}.substr(at + size));
    const bool pair = is_surrogate(code, 0xD800) && is_surrogate(next.code, 0xDC00);
    repaired.append(text, copied, at - copied);
    repaired += pair ? fmt::format("&#{};", 0x10000 + ((code - 0xD800) << 10) + (next.code - 0xDC00))
                     : std::string{replacement_character};
    copied = at + size + (pair ? next.size : 0);
  }
  if (copied > 0) text = repaired + text.substr(copied);
}

XmlNode first_deeper_than(XmlNode root, std::size_t limit) {
  struct Walker : pugi::xml_tree_walker {
    bool for_each(XmlNode& node) override {
      if (static_cast<std::size_t>(depth()) < most) return true;
      found = node;
      return false;
    }

    std::size_t most = 0;
    XmlNode found;
  } walker;
  walker.most = limit;
  root.traverse(walker);
  return walker.found;
}

// Each level needs an end tag, and a report of passes has few.
bool has_end_tags(std::string_view text, std::size_t count) {
  for (auto at = text.find('<'); at != text.npos && count > 0; at = text.find('<', at + 1)) {
    if (text.substr(at).starts_with("</")) --count;
  }
  return count == 0;
}

}  // namespace

Result<std::unique_ptr<XmlDocument>> XmlDocument::parse(std::string text, const Limits& limits) {
  repair_references(text);
  auto xml = std::make_unique<XmlDocument>();
  xml->text_ = std::move(text);
  auto& buffer = xml->text_;
  for (auto at = buffer.find('\n'); at != buffer.npos; at = buffer.find('\n', at + 1)) {
    xml->line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
  const auto last_tag = buffer.rfind('<');
  const bool ends_in_tag = last_tag != buffer.npos && buffer.find('>', last_tag) == buffer.npos;
  const auto content_size = static_cast<std::ptrdiff_t>(buffer.find_last_not_of(" \t\r\n"));

  const bool may_be_deep = has_end_tags(buffer, limits.nesting);

  constexpr auto flags = pugi::parse_cdata | pugi::parse_escapes | pugi::parse_eol | pugi::parse_comments;
  const auto parsed = xml->document_.load_buffer_inplace(buffer.data(), buffer.size(), flags, pugi::encoding_utf8);
  if (!parsed) {
    const bool unclosed = parsed.status == pugi::status_bad_cdata || parsed.status == pugi::status_bad_comment;
    if (unclosed || parsed.offset >= (ends_in_tag ? static_cast<std::ptrdiff_t>(last_tag) : content_size)) {
      return fail(Errc::malformed,
                  "line {}: the XML is cut off before its root element closes. Did the runner crash or get killed?",
                  xml->line_at(content_size));
    }
    return fail(Errc::malformed, "line {}: the XML is malformed: {}", xml->line_at(parsed.offset),
                to_lower(parsed.description()));
  }
  if (const auto deep = may_be_deep ? first_deeper_than(xml->document_, limits.nesting) : XmlNode{}) {
    return fail(Errc::invalid, "line {}: elements are nested more than {} deep", xml->line_of(deep), limits.nesting);
  }
  return xml;
}

std::vector<XmlNode> XmlDocument::roots() const {
  std::vector<XmlNode> roots;
  for (const auto node : document_) {
    if (node.type() == pugi::node_element) roots.push_back(node);
  }
  return roots;
}

std::size_t XmlDocument::line_at(std::ptrdiff_t offset) const {
  return 1 + (std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin());
}

std::size_t XmlDocument::line_of(XmlNode node) const { return line_at(node.offset_debug()); }

std::string declared_encoding(std::string_view bytes) {
  static const RE2 declaration{R"(^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)["'])", RE2::Latin1};
  static const RE2 unicode{"^(?:utf|ucs|unicode)"};
  if (bytes.starts_with({"<\0?\0", 4})) return "UTF-16LE";
  if (bytes.starts_with({"\0<\0?", 4})) return "UTF-16BE";
  const auto found = groups<1>(declaration, bytes.substr(0, 200));
  const auto name = to_lower(found ? found->front() : "utf-8");
  // Tools declare UTF-16 or Latin-1, and write UTF-8.
  if (finds(unicode, name) || is_valid_utf8(bytes) || !extends_ascii(name)) return "UTF-8";
  // As browsers read these labels.
  return is_among(name, {"iso-8859-1", "latin1", "ascii", "us-ascii"}) ? "windows-1252" : name;
}

std::string_view name_of(XmlNode node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

XmlNode child_named(XmlNode node, std::string_view name) {
  return node.find_child([&](XmlNode child) { return name_of(child) == name; });
}

std::string_view first_element_name(std::string_view text) {
  for (auto at = text.find('<'); at != text.npos; at = text.find('<')) {
    text.remove_prefix(at + 1);
    if (text.starts_with("!--")) {
      text.remove_prefix(std::min(text.find("-->"), text.size()));
    } else if (!text.starts_with('?') && !text.starts_with('!')) {
      const auto end = text.find_first_of(" \t\r\n/>");
      const auto name = end == text.npos ? std::string_view{} : text.substr(0, end);
      return name.substr(name.find(':') + 1);
    }
  }
  return {};
}

std::string text_of(XmlNode node) {
  std::string text;
  for (const auto child : node) {
    if (child.type() == pugi::node_pcdata || child.type() == pugi::node_cdata) text += child.value();
  }
  return text;
}

}  // namespace deflake::reports
