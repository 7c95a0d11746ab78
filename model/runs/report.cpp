#include "model/runs/report.hpp"

#include <iterator>

namespace deflake {

std::string_view TextPool::keep(std::string_view text) {
  if (text.empty()) return {};
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
    const auto next_size = std::size_t{1024} << std::min<std::size_t>(blocks_.size(), 8);
    blocks_.emplace_back().reserve(std::max(next_size, text.size()));
  }
  auto& block = blocks_.back();
  block.insert(block.end(), text.begin(), text.end());
  return {block.data() + block.size() - text.size(), text.size()};
}

void TextPool::absorb(TextPool&& other) {
  std::move(other.blocks_.begin(), other.blocks_.end(), std::back_inserter(blocks_));
  other.blocks_.clear();
}

}  // namespace deflake
