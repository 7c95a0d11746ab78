#include "server/http/spool.hpp"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

namespace deflake::server {
namespace {

constexpr std::size_t memory_for_one = std::size_t{8} << 20;
constexpr std::int64_t memory_for_all = std::int64_t{64} << 20;
constexpr std::size_t always_in_memory = std::size_t{32} << 10;
constexpr std::size_t piece_size = std::size_t{256} << 10;

[[noreturn]] void disk_failed() { throw std::system_error{errno, std::generic_category(), "cannot spool the body"}; }

std::FILE* open_nameless(const std::filesystem::path& folder) {
  auto name = (folder / ".deflake-spool-XXXXXX").string();
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) disk_failed();
  unlink(name.c_str());
  auto* file = fdopen(descriptor, "w+b");
  if (file == nullptr) {
    close(descriptor);
    disk_failed();
  }
  return file;
}

}  // namespace

void Spool::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) disk_failed();
}

void Spool::expect(std::size_t size) {
  auto& claimed = claim_.get_deleter().bytes;
  if (size <= claimed) return;
  const auto used = claim_->used += static_cast<std::int64_t>(size - std::exchange(claimed, size));
  // Room is for uploads. A person's request to enable a test must not wait for it.
  if (size > always_in_memory && static_cast<std::size_t>(used) > claim_->limit) {
    throw SpoolFull{fmt::format("The server has its limit of {} MiB of uploads in flight. Send the request again later",
                                claim_->limit >> 20)};
  }
}

Spool Spool::successor() {
  Spool next{*claim_};
  std::swap(next.claim_, claim_);
  return next;
}

void Spool::append(std::string_view bytes) {
  expect(size_ + bytes.size());
  size_ += bytes.size();
  const auto claimed = claim_.get_deleter().bytes;
  if (!file_ && (claimed <= always_in_memory || (claimed <= memory_for_one && claim_->used <= memory_for_all))) {
    memory_.reserve(claimed);
    memory_ += bytes;
    return;
  }
  if (!file_) {
    file_.reset(open_nameless(claim_->folder));
    write(std::exchange(memory_, {}));
  }
  write(bytes);
}

void Spool::read(const std::function<bool(std::string_view)>& use) {
  if (!file_) {
    use(memory_);
    return;
  }
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) disk_failed();
  std::string piece(piece_size, '\0');
  for (auto left = size_; left > 0;) {
    const auto size = std::min(left, piece_size);
    if (std::fread(piece.data(), 1, size, file_.get()) != size) disk_failed();
    left -= size;
    if (!use({piece.data(), size})) return;
  }
}

std::string Spool::take() {
  if (!file_) return std::move(memory_);
  std::string content;
  content.reserve(size_);
  read([&](std::string_view piece) {
    content += piece;
    return true;
  });
  file_.reset();
  return content;
}

}  // namespace deflake::server
