#pragma once

#include "bot/forges/rest.hpp"

namespace deflake::bot {

// The Atlassian Document Format, in which Jira keeps text. It is a tree, so no text in it can act as markup.

// Enough of it for the bot to read. A block that Markdown lacks stands as its text, or else as its type in brackets.
std::string markdown_of(const Json& document);

// A block of `earlier` that still reads the same is kept as it was, with all that Markdown lacks. Where it would be
// more than Jira takes, blocks before the last are left out.
Json document_of(std::string_view markdown, const Json& earlier = {});

}  // namespace deflake::bot
