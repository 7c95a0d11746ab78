#pragma once

#include "model/pytorch/list.hpp"
#include "model/trackers/job_issue.hpp"
#include "model/verdicts/client_list.hpp"
#include "util/error.hpp"
#include "wire/links.hpp"

namespace deflake::wire {

// PyTorch's files: its list, as published or as its tests read it, and its lists of jobs.

// Takes either form of the list.
Result<std::vector<PytorchEntry>> parse_pytorch_list(std::string_view text);

struct PytorchList {
  std::string json;
  std::vector<std::string> warnings;  // About what it had to leave out.
};
PytorchList pytorch_list(const ClientList& list, bool local, const Links& links);

std::string jobs_json(const std::vector<JobIssue>& issues);

}  // namespace deflake::wire
