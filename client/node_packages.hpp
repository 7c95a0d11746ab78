#pragma once

#include "client/checkout.hpp"

namespace deflake::client {

// Gives a copy of the checkout's files the packages that are installed for the working folder.
void link_node_packages(const Checkout& checkout, const fs::path& copy);

}  // namespace deflake::client
