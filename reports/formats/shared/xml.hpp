#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "model/limits.hpp"
#include "util/error.hpp"

namespace deflake::reports {

class Builder;

using XmlNode = pugi::xml_node;

// A whole XML file. It may hold what XML forbids and real tools write: control characters, a bare "]]>", several
// roots. No entity is expanded but the five predefined ones, and nothing outside the file is ever read.
class XmlDocument {
 public:
  // `text` comes from decode_text. Refuses what is cut off, malformed, too deep or too big to hold.
  static Result<std::unique_ptr<XmlDocument>> parse(std::string text, const Limits& limits);

  std::vector<XmlNode> roots() const;
  std::size_t line_of(XmlNode node) const;

 private:
  std::size_t line_at(std::ptrdiff_t offset) const;

  std::string text_;  // Parsed in place, so lines are counted first.
  std::vector<std::uint32_t> line_starts_;
  pugi::xml_document document_;
};

// Several roots are files that were joined together.
template <auto read_root>
void read_each_root(const XmlDocument& document, Builder& out) {
  for (const auto root : document.roots()) read_root(root, out);
}

// The encoding that XML states for itself; "UTF-8" for anything else.
std::string declared_encoding(std::string_view bytes);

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

// The text of a child of the element's <failure>, as NUnit and xUnit.net write it.
inline std::string failure_text(XmlNode node, const char* part) { return text_of(node.child("failure").child(part)); }

}  // namespace deflake::reports
