#include "bot/forges/adf.hpp"

#include <cmark.h>

#include "util/json.hpp"
#include "util/text.hpp"

namespace deflake::bot {
namespace {

constexpr std::size_t largest_document = 32'000;
constexpr int deepest_node = 50;
// Nothing in a document is hidden, so a comment of HTML is folded away under this title.
constexpr auto hidden_title = "For deflake's own use";

Json node(const char* type, Json content) { return {{"type", type}, {"content", std::move(content)}}; }

// It takes no empty text.
Json text_nodes(std::string_view text, const Json& marks = {}) {
  if (text.empty()) return Json::array();
  Json made{{"type", "text"}, {"text", text}};
  if (!marks.empty()) made["marks"] = marks;
  return Json::array({made});
}

void append(Json& nodes, const Json& more) { nodes.insert(nodes.end(), more.begin(), more.end()); }

Json nodes_of(cmark_node* source, const Json& marks);

Json children_of(cmark_node* source, const Json& marks = Json::array()) {
  auto nodes = Json::array();
  for (auto* child = cmark_node_first_child(source); child != nullptr; child = cmark_node_next(child))
    append(nodes, nodes_of(child, marks));
  return nodes;
}

Json nodes_of(cmark_node* source, const Json& marks) {
  const auto* const literal = cmark_node_get_literal(source);
  const std::string_view text = literal == nullptr ? "" : literal;
  const auto marked = [&](Json mark) {
    auto all = marks;
    if (std::find(all.begin(), all.end(), mark) == all.end()) all.push_back(std::move(mark));
    return children_of(source, all);
  };
  const auto one = [](Json made, Json attributes = {}) {
    if (!attributes.empty()) made["attrs"] = std::move(attributes);
    return Json::array({std::move(made)});
  };
  switch (cmark_node_get_type(source)) {
    case CMARK_NODE_PARAGRAPH:
    case CMARK_NODE_HEADING:
      return one(node("paragraph", children_of(source)));
    case CMARK_NODE_BLOCK_QUOTE:
      return one(node("blockquote", children_of(source)));
    case CMARK_NODE_LIST:
      return one(node("bulletList", children_of(source)));
    case CMARK_NODE_ITEM:
      return one(node("listItem", cmark_node_first_child(source) != nullptr ? children_of(source)
                                                                            : one(node("paragraph", Json::array()))));
    case CMARK_NODE_CODE_BLOCK:
      return one(node("codeBlock", text_nodes(text.substr(0, text.size() - 1))));
    case CMARK_NODE_HTML_BLOCK: {
      const auto paragraph = one(node("paragraph", text_nodes(trim(text))));
      return text.starts_with("<!--") ? one(node("expand", paragraph), {{"title", hidden_title}}) : paragraph;
    }
    case CMARK_NODE_SOFTBREAK:
    case CMARK_NODE_LINEBREAK:
      return one({{"type", "hardBreak"}});
    case CMARK_NODE_CODE:
      return text_nodes(text, one({{"type", "code"}}));  // It goes with no other mark.
    case CMARK_NODE_STRONG:
      return marked({{"type", "strong"}});
    case CMARK_NODE_LINK:
      return marked({{"type", "link"}, {"attrs", {{"href", cmark_node_get_url(source)}}}});
    default:
      return literal == nullptr ? children_of(source, marks) : text_nodes(text, marks);
  }
}

Json blocks_of(std::string_view markdown) {
  const std::unique_ptr<cmark_node, decltype(&cmark_node_free)> tree{
      cmark_parse_document(markdown.data(), markdown.size(), CMARK_OPT_DEFAULT), cmark_node_free};
  return children_of(tree.get());
}

std::string markdown_of_node(const Json& from, int depth = 0) {
  const auto type = text_at(from, "type");
  if (type == "hardBreak") return "\n";
  if (type == "text") {
    auto text = text_at(from, "text");
    for (const auto& mark : value_at(from, "marks")) {
      if (text_at(mark, "type") == "code") text = markdown_code(text);
    }
    return text;
  }
  std::vector<std::string> parts;
  if (from.contains("content") && depth < deepest_node) {
    for (const auto& child : from.at("content")) parts.push_back(markdown_of_node(child, depth + 1));
  }
  if (type == "codeBlock") return std::string{trim(markdown_block(join(parts, "")))};
  if (type == "paragraph" || type == "heading") return join(parts, "");
  if (type == "bulletList" || type == "orderedList") return "- " + join(parts, "\n- ");
  if (type == "blockquote") return "> " + replace_all(join(parts, "\n"), "\n", "\n> ");
  if (!parts.empty()) return join(parts, "\n");
  const auto label = text_at(from, "/attrs/text") + text_at(from, "/attrs/url");
  return label.empty() ? fmt::format("[{}]", type) : label;
}

// Each with its Markdown, unless it is blank.
std::vector<std::pair<std::string, Json>> blocks_in(const Json& document) {
  std::vector<std::pair<std::string, Json>> blocks;
  for (const auto& block : value_at(document, "content")) {
    if (const auto text = markdown_of_node(block); !trim(text).empty()) blocks.emplace_back(trim(text), block);
  }
  return blocks;
}

}  // namespace

std::string markdown_of(const Json& document) {
  std::vector<std::string> texts;
  for (auto& [text, block] : blocks_in(document)) texts.push_back(std::move(text));
  return join(texts, "\n\n");
}

Json document_of(std::string_view markdown, const Json& earlier) {
  auto unused = blocks_in(earlier);
  auto blocks = Json::array();
  std::string fresh;
  while (!markdown.empty()) {
    const auto kept = std::ranges::find_if(unused, [&](const auto& block) {
      auto rest = markdown;
      return (fresh.empty() || fresh.ends_with("\n\n")) && consume(rest, block.first) &&
             (trim(rest).empty() || rest.starts_with("\n\n"));
    });
    if (kept == unused.end()) {
      fresh.append(take_line(markdown)).append("\n");
      continue;
    }
    append(blocks, blocks_of(std::exchange(fresh, {})));
    blocks.push_back(kept->second);
    markdown.remove_prefix(std::min(kept->first.size() + 2, markdown.size()));
    unused.erase(kept);
  }
  append(blocks, blocks_of(fresh));
  // The first two say what is disabled, and the last has the bot's mark. What people wrote is never dropped.
  while (earlier.is_null() && blocks.size() > 3 && json_text(blocks).size() > largest_document)
    blocks.erase(blocks.size() - 2);
  return {{"type", "doc"}, {"version", 1}, {"content", std::move(blocks)}};
}

}  // namespace deflake::bot
