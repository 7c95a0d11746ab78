#include "client/files.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <set>

#include "client/terminal.hpp"
#include "reports/read.hpp"
#include "runners/go/condensing.hpp"
#include "util/regex.hpp"

namespace deflake::client {
namespace {

constexpr std::size_t many_files = 200;
constexpr std::size_t worth_condensing = 1 << 20;

std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry{folder.empty() ? "." : folder, error}; !error && entry != end(entry);) {
    entries.push_back(*entry);
    entry.increment(error);
  }
  return entries;
}

bool is_named_like_report(const fs::path& path) {
  return is_among(to_lower(path.extension().string()), {".xml", ".trx", ".tap", ".json", ".jsonl", ".ndjson", ".log",
                                                        ".txt", ".out", ".zip", ".gz", ".tgz", ".tar"});
}

bool is_searched_folder(const fs::directory_entry& entry) {
  std::error_code ignored;
  return !is_among(entry.path().filename().string(), {".git", "node_modules"}) && !entry.is_symlink(ignored) &&
         entry.is_directory(ignored);
}

// As a shell reads one name of a glob.
std::string regex_of_glob(std::string_view glob) {
  std::string regex;
  while (!glob.empty()) {
    const auto end = glob.starts_with('[') ? glob.find(']', glob.starts_with("[!") ? 3 : 2) : glob.npos;
    auto part = glob.substr(0, end == glob.npos ? 1 : end + 1);
    glob.remove_prefix(part.size());
    regex += part == "*"           ? ".*"
             : part == "?"         ? "."
             : consume(part, "[!") ? "[^" + std::string{part}
             : part.size() > 1     ? std::string{part}
                                   : RE2::QuoteMeta({part.data(), 1});
  }
  return regex;
}

// `rest` is the pattern's parts below `at`.
void add_matches(std::set<fs::path>& found, const fs::path& at, std::span<const std::string> rest, bool in_folder) {
  std::error_code ignored;
  if (rest.empty() && fs::is_directory(at, ignored)) {
    static const Words everything{"**", "*"};
    if (!in_folder) add_matches(found, at, everything, true);
  } else if (rest.empty()) {
    if (fs::exists(at, ignored) && (!in_folder || is_named_like_report(at))) found.insert(at.lexically_normal());
  } else if (rest.front() == "**") {
    add_matches(found, at, rest.subspan(1), in_folder);
    if (rest.size() == 1) return;
    for (const auto& entry : entries_of(at)) {
      if (is_searched_folder(entry)) add_matches(found, at / entry.path().filename(), rest, in_folder);
    }
  } else if (rest.front().find_first_of("*?[") == std::string::npos) {
    add_matches(found, at / rest.front(), rest.subspan(1), in_folder);
  } else {
    RE2::Options options{RE2::Latin1};
    options.set_dot_nl(true);
    options.set_log_errors(false);
    const RE2 pattern{regex_of_glob(rest.front()), options};
    for (const auto& entry : entries_of(at)) {
      const auto name = entry.path().filename().string();
      if ((!name.starts_with('.') || rest.front().starts_with('.')) && RE2::FullMatch(name, pattern))
        add_matches(found, at / name, rest.subspan(1), in_folder);
    }
  }
}

Result<std::string> read_stream(std::istream& stream, const std::string& name) {
  std::string bytes;
  std::array<char, 65536> buffer;
  while (stream.read(buffer.data(), buffer.size()) || stream.gcount() > 0) {
    bytes.append(buffer.data(), stream.gcount());
    if (bytes.size() > Limits{}.upload_bytes * 8)
      return fail(Errc::too_large, "{} is too large for an upload", quote(name));
  }
  if (!stream.eof()) return fail(Errc::not_found, "cannot read {}: {}", quote(name), std::strerror(errno));
  return bytes;
}

// By way of a file, since it may be a log of gigabytes.
Result<std::string> read_standard_input() {
  const Scratch scratch;
  const auto path = scratch.path / "input";
  std::ofstream file{path, std::ios::binary};
  std::array<char, 65536> buffer;
  while (const auto size = std::fread(buffer.data(), 1, buffer.size(), stdin))
    file.write(buffer.data(), static_cast<std::streamsize>(size));
  file.close();
  if (std::ferror(stdin) != 0 || !file)
    return fail(Errc::not_found, "cannot read standard input: {}", std::strerror(errno));
  return read_report(path);
}

}  // namespace

Scratch::Scratch() : path{fs::absolute(fs::temp_directory_path()) / ("deflake-" + random_key())} {
  fs::create_directory(path);
  fs::permissions(path, fs::perms::owner_all);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

std::vector<fs::path> find_files(const std::string& pattern) {
  std::set<fs::path> found;
  if (std::error_code ignored; fs::exists(pattern, ignored)) {
    add_matches(found, pattern, {}, false);
  } else if (!pattern.empty()) {
    const fs::path path{pattern};
    Words names;
    for (const auto& name : path.relative_path()) names.push_back(name.string());
    add_matches(found, path.root_path(), names, false);
  }
  return {found.begin(), found.end()};
}

Result<std::string> read_bytes(const fs::path& path) {
  std::ifstream file{path, std::ios::binary};
  return read_stream(file, path.generic_string());
}

Result<std::string> read_input() { return read_stream(std::cin, "standard input"); }

Result<std::string> read_report(const fs::path& path) {
  if (std::error_code ignored; fs::is_regular_file(path, ignored) && fs::file_size(path, ignored) > worth_condensing) {
    std::ifstream file{path, std::ios::binary};
    if (auto events = runners::go::condensed_events(file)) return std::move(*events);
  }
  return read_bytes(path);
}

bool write_bytes(const fs::path& path, std::string_view bytes) {
  std::error_code error;
  if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
  const auto part = path.parent_path() / (".part-" + random_key());
  std::ofstream file{part, std::ios::binary};
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (file) fs::rename(part, path, error);
  const bool written = file && !error;
  fs::remove(part, error);
  return written;
}

Result<std::vector<File>> read_named_files(const Words& patterns) {
  std::vector<fs::path> paths;
  std::set<fs::path> seen;
  for (const auto& pattern : patterns) {
    const auto found = pattern == "-" ? std::vector<fs::path>{"-"} : find_files(pattern);
    if (found.empty()) return fail(Errc::not_found, "no report matches {}", quote(pattern));
    std::ranges::copy_if(found, std::back_inserter(paths),
                         [&](const fs::path& path) { return seen.insert(path).second; });
  }
  std::vector<File> files;
  ProgressBar progress{"reading file", std::ssize(paths)};
  for (const auto& path : paths) {
    const auto name = path == "-" ? "standard input" : path.generic_string();
    auto bytes = path == "-" ? read_standard_input() : read_report(path);
    if (!bytes) return fail(bytes.error());
    files.push_back({name, std::move(*bytes)});
    if (paths.size() >= many_files) progress.show(std::ssize(files));
  }
  return files;
}

std::string pack(const std::vector<File>& files) {
  const auto boundary = random_key();
  std::string body;
  for (const auto& [name, bytes, launch, folder] : files) {
    body += fmt::format("--{}\r\nContent-Disposition: form-data; name=\"report\"; filename=\"{}\"\r\n", boundary,
                        replace_all(replace_all(printable(name), "\"", "%22"), "\\", "/"));
    if (launch > 0) body += fmt::format("Deflake-Launch: {} {}\r\n", launch, printable(folder));
    body.append("\r\n").append(bytes).append("\r\n");
  }
  return body.append("--").append(boundary).append("--\r\n");
}

Result<Report> read_files(const std::vector<File>& files, const Parameters& run) {
  return reports::read_upload(pack(files), {.repeat = ParameterReader{run}.integer("repeat", 1)});
}

std::string random_key() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

}  // namespace deflake::client
