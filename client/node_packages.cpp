#include "client/node_packages.hpp"

namespace deflake::client {
namespace {

// Each package is linked by itself, so that the caches which runners keep beside them are the copy's own. One of the
// repository's own workspaces is the copy's too. `packages` is from the checkout's root.
void link_packages(const fs::path& root, const fs::path& copy, const fs::path& packages) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator{root / packages, ignored}) {
    const auto name = entry.path().filename().string();
    if (name.starts_with('.') && name != ".bin") continue;
    fs::create_directories(copy / packages, ignored);
    const auto real = fs::relative(entry.path(), root, ignored);
    const bool is_workspace = !real.empty() && *real.begin() != ".." && !contains(real.string(), "node_modules");
    name.starts_with('@')
        ? link_packages(root, copy, packages / name)
        : fs::create_directory_symlink(is_workspace ? copy / real : entry.path(), copy / packages / name, ignored);
  }
}

}  // namespace

void link_node_packages(const Checkout& checkout, const fs::path& copy) {
  for (fs::path folder = checkout.working_folder();; folder = folder.parent_path()) {
    link_packages(checkout.root(), copy, folder / "node_modules");
    if (folder.empty()) break;
  }
}

}  // namespace deflake::client
