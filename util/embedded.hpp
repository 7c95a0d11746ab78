#pragma once

#include <string_view>
#include <vector>

namespace deflake {

// A file that the build compiled into the binary (cmake/Embed.cmake).
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

std::vector<EmbeddedFile> embedded_migrations();
std::vector<EmbeddedFile> embedded_api_files();
std::vector<EmbeddedFile> embedded_page_files();

// The plugins and scripts for test runners, in cli/helpers/.
std::vector<EmbeddedFile> embedded_helpers();
std::string_view embedded_helper(std::string_view name);

}  // namespace deflake
