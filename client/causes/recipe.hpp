#pragma once

#include "client/test_command.hpp"

namespace deflake::client {

// Every test that an invocation ran, by the process that ran it and in its order, each with all its seeds.
std::vector<Worker> workers_of(const Invocation& invocation, const Report& results);

// As it is uploaded: without secrets, and without workers where the results show the order by themselves.
Recipe recipe_of(const Invoker& command, const Invocation& invocation, const Report& results);

}  // namespace deflake::client
