#pragma once

#include "cli/options.hpp"
#include "util/error.hpp"

// The client's commands, each in the file of its name. One returns its exit code, or what kept it from doing its work.
namespace deflake::cli {

enum ExitCode : int { success = 0, failure = 1, bad_usage = 2 };

Result<int> upload(const Options& options);
Result<int> run(const Options& options);
Result<int> flush(const Options& options);
Result<int> stress(const Options& options);
Result<int> check(const Options& options);

// repeat.cpp
Result<int> rerun_disabled(const Options& options);
Result<int> prove(const Options& options);

// quarantine.cpp
Result<int> list(const Options& options);
Result<int> why(const Options& options);
Result<int> disable(const Options& options);
Result<int> enable(const Options& options);
Result<int> merge(const Options& options);

// owners.cpp
Result<int> upload_owners(const Options& options);

// token.cpp
Result<int> create_token(const Options& options);
Result<int> list_tokens(const Options& options);
Result<int> revoke_token(const Options& options);

}  // namespace deflake::cli
