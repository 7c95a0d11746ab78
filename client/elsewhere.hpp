#pragma once

#include "client/test_command.hpp"

namespace deflake::client {

// Runs a command in another folder and with other variables. Both are the whole process's meanwhile.
std::unique_ptr<Invoker> elsewhere(std::unique_ptr<Invoker> command, fs::path folder,
                                   std::map<std::string, std::string> variables);

}  // namespace deflake::client
