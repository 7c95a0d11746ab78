#include "client/machine.hpp"

#include <fstream>

#include "client/process.hpp"

namespace deflake::client {
namespace {

class ThisMachine final : public runners::Machine {
 public:
  std::string variable(const std::string& name) const override { return deflake::variable(name); }
  std::optional<std::string> output_of(const Words& words) const override { return client::output_of(words); }

  std::string content_of(const std::string& path) const override { return read_bytes(path).value_or(""); }

  Words files_like(const std::string& glob) const override {
    Words paths;
    for (const auto& path : find_files(glob)) paths.push_back(path.generic_string());
    return paths;
  }

  std::string first_line_of(const std::string& program) const override {
    std::array<char, 300> line{};
    std::ifstream{find_program(program), std::ios::binary}.get(line.data(), line.size());
    return line.data();
  }

  // In blocks, since a test program may have gigabytes.
  bool holds_any(const std::string& program, const Words& texts) const override {
    constexpr std::size_t overlap = 256;
    std::ifstream file{find_program(program), std::ios::binary};
    std::string block(1 << 20, '\0');
    while (file.read(block.data() + overlap, static_cast<std::streamsize>(block.size() - overlap)).gcount() > 0) {
      const std::string_view read{block.data(), overlap + file.gcount()};
      if (std::ranges::any_of(texts, [&](const std::string& text) { return contains(read, text); })) return true;
      std::copy(read.end() - overlap, read.end(), block.begin());
    }
    return false;
  }
};

}  // namespace

const runners::Machine& this_machine() {
  static const ThisMachine machine;
  return machine;
}

}  // namespace deflake::client
