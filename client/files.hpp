#pragma once

#include <filesystem>

#include "model/runs/report.hpp"

namespace deflake::client {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct File {
  std::string name;
  std::string bytes;
  // Where one command started its runner several times: which of those wrote it, from 1, and in what folder.
  std::int64_t launch = 0;
  std::string folder;
};

// A private folder, removed afterwards.
struct Scratch {
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const fs::path path;
};

// The files of a path, a folder, or a glob in which ** crosses folders; sorted. In a folder, only those whose names
// end like a report's.
std::vector<fs::path> find_files(const std::string& pattern);

Result<std::string> read_bytes(const fs::path& path);

Result<std::string> read_input();
// A file, less the log of the tests that passed where it is a long one of `go test -json`.
Result<std::string> read_report(const fs::path& path);

// Readers see the old file or the new one, never a part. Returns whether it worked.
bool write_bytes(const fs::path& path, std::string_view bytes);

// The files that a command line names; "-" is standard input. A name that matches nothing is an error.
Result<std::vector<File>> read_named_files(const Words& patterns);

// The files as the multipart body of one upload.
std::string pack(const std::vector<File>& files);

// Reads files as the server will.
Result<Report> read_files(const std::vector<File>& files, const Parameters& run);

std::string random_key();

}  // namespace deflake::client
