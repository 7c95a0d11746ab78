#include <array>

#include <archive.h>
#include <archive_entry.h>

#include "reports/containers/gzip.hpp"
#include "reports/containers/members.hpp"
#include "util/system/system.hpp"

namespace deflake::reports {
namespace {

constexpr std::size_t tar_block = 512;

bool is_zip(std::string_view bytes) { return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06"); }
bool is_tar(std::string_view bytes) { return bytes.size() >= 262 && bytes.substr(257, 5) == "ustar"; }

tl::unexpected<Error> damaged(archive* reader) {
  const auto* const cause = archive_error_string(reader);
  return fail(Errc::malformed, "the archive is cut off, damaged or encrypted ({})",
              quote(cause == nullptr ? "" : cause));
}

// A member's stated size may be missing or false, so the bytes are counted as they come.
Result<std::string> read_member(archive* reader, const ReadOptions& options) {
  const auto limit = options.limits.upload_bytes;
  std::string bytes;
  std::array<char, 65536> buffer;
  for (la_ssize_t size = 0; (size = archive_read_data(reader, buffer.data(), buffer.size())) != 0;) {
    if (size < 0) return damaged(reader);
    if (bytes.size() + size > limit) return fail(upload_too_large(limit));
    options.reserve(size * 2);
    bytes.append(buffer.data(), size);
  }
  return bytes;
}

}  // namespace

bool is_archive(std::string_view bytes) { return is_zip(bytes) || is_tar(bytes); }

Result<void> read_archive(std::string_view bytes, const ReadOptions& options, const Visit& visit) {
  // libarchive takes a tar, or a zip read as a stream, that is cut off between two members for a whole one.
  if (!is_zip(bytes) && !bytes.ends_with(std::string(2 * tar_block, '\0'))) {
    return fail(Errc::malformed, "the tar archive is cut off");
  }
  // libarchive converts names to the thread's locale, and drops those that do not fit it.
  const auto locale = utf8_on_this_thread();
  const std::unique_ptr<archive, int (*)(archive*)> reader{archive_read_new(), archive_read_free};
  is_zip(bytes) ? archive_read_support_format_zip_seekable(reader.get())
                : archive_read_support_format_tar(reader.get());
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) return damaged(reader.get());
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader.get(), &entry);
    if (status == ARCHIVE_EOF) return {};
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return damaged(reader.get());
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
    const auto* const name = archive_entry_pathname(entry);
    auto content = read_member(reader.get(), options);
    if (!content) return fail(content.error());
    if (auto done = visit({member_name(name == nullptr ? "" : name), std::move(*content)}); !done) return done;
  }
}

}  // namespace deflake::reports
