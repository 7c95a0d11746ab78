#pragma once

#include <nlohmann/json.hpp>

#include "runners/editor.hpp"

namespace deflake::runners {

// Plans the launch folder, and the file request.json, which tells a plugin what to do:
//   mode          "all", "only" or "except", of the `tests`: each with its folder, file, suite and name
//   in_order      one at a time, in that order if the runner can, or else as `order_seed` has it (null: unshuffled)
//   cwd, folder   the client's working folder, and the launch folder
//   add_report    otherwise only an account is wanted
//   halts_script  it must fail after its tests, if it has any of them. A later launch of the script may have the rest
//   halts_anyway  there is no later launch, so it must fail even if it has none
// `more` is added to these.
void write_request(const Task& task, Editor& command, nlohmann::json more);

}  // namespace deflake::runners
