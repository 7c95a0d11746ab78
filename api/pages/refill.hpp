#pragma once

#include <string>
#include <vector>

namespace deflake::api::pages {

using FormFields = std::vector<std::pair<std::string, std::string>>;

// One of our own pages, with what was typed put back into the form that posts to `action`, below the `mistake`. Of
// several such forms it is the one whose hidden fields were sent. No password is put back.
std::string refill(const std::string& page, const std::string& action, const FormFields& sent,
                   const std::string& mistake);

}  // namespace deflake::api::pages
