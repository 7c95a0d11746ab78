#pragma once

#include <map>

#include "model/runs/test.hpp"

namespace deflake::insights {

// A CODEOWNERS file, as GitHub or GitLab reads it.
class CodeOwners {
 public:
  CodeOwners() = default;
  // `root` is the repository's folder from which the paths in reports start.
  CodeOwners(std::string_view text, std::string_view root);

  std::size_t size() const { return rules_.size(); }
  // One for each line that was left out.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // The last matching rule of each section counts. A test without a file is placed by its suite.
  Owners of(const Test& test);
  Owners all() const;

 private:
  struct Rule {
    std::vector<std::string> segments;  // "**" stands for any number of them.
    Owners owners;
    std::string section;
  };

  void add_line(std::string_view line, std::size_t number, std::string& section, Owners& defaults);
  Owners of_path(const std::string& path) const;

  std::string root_;
  std::vector<Rule> rules_;  // The last first.
  std::vector<std::string> warnings_;
  std::map<std::string, Owners> known_;
};

// Whether `wanted` is among the owners, with or without its "@". "none" asks for no owner, and "" for any.
bool is_owned_by(const Owners& owners, std::string_view wanted);

}  // namespace deflake::insights
