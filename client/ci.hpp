#pragma once

#include <functional>

#include "model/runs/parameters.hpp"

// What CI systems say about the job that is running.
namespace deflake::client {

using Variables = std::function<std::string(const std::string&)>;

struct CiJob {
  Parameters run;
  std::string repository;
  std::string description;  // The pull request's title and text, or the commit's message.
};

// Nullopt outside the CI systems that we know.
std::optional<CiJob> detect_ci(const Variables& variables);

// The numbers after "Fixes", "Closes" and "Resolves", as "12,34".
std::string fixes_in(std::string_view text);

// The pull request that a merge or squash commit's message names, or "".
std::string merged_pr_in(std::string_view message);

}  // namespace deflake::client
