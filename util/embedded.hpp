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
std::vector<EmbeddedFile> embedded_install_scripts();
std::vector<EmbeddedFile> embedded_page_files();
std::vector<EmbeddedFile> embedded_plugins();  // Of the runners.

}  // namespace deflake
