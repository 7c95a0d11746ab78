#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "model/limits.hpp"
#include "util/error.hpp"

namespace deflake::reports {

using XmlNode = pugi::xml_node;

// A whole XML file. It may hold what XML forbids and real tools write: control characters, a bare "]]>", several
// roots. No entity is expanded but the five predefined ones, and nothing outside the file is ever read.
class XmlDocument {
 public:
  // `text` comes from to_utf8. Refuses what is cut off, malformed, too deep or too big to hold.
  static Result<std::unique_ptr<XmlDocument>> parse(std::string text, const Limits& limits);

  std::vector<XmlNode> roots() const;
  std::size_t line_of(XmlNode node) const;

 private:
  std::size_t line_at(std::ptrdiff_t offset) const;

  std::string text_;  // Parsed in place, so lines are counted first.
  std::vector<std::uint32_t> line_starts_;
  pugi::xml_document document_;
};

// Without any namespace prefix.
std::string_view name_of(XmlNode node);

// Empty where there is none.
inline std::string_view attribute(XmlNode node, const char* name) { return node.attribute(name).value(); }

// The first child element with this name, whatever its prefix.
XmlNode child_named(XmlNode node, std::string_view name);

// The name of the first element in `text`, which need not be whole.
std::string_view first_element_name(std::string_view text);

// All of the element's own text and CDATA.
std::string text_of(XmlNode node);

}  // namespace deflake::reports
