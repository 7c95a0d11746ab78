#pragma once

#include "reports/builder.hpp"
#include "reports/xml.hpp"

namespace deflake::reports {

void read_junit(const XmlDocument& document, Builder& out);

}  // namespace deflake::reports
