#include "runners/dotnet/trx_order.hpp"

#include <sstream>

#include <pugixml.hpp>

namespace deflake::runners::dotnet {

std::string in_order_of_starts(std::string trx, Account& /*account*/) {
  pugi::xml_document document;
  if (!document.load_buffer(trx.data(), trx.size())) return trx;
  auto results = document.document_element().child("Results");
  std::multimap<std::string_view, pugi::xml_node> by_start;
  for (const auto result : results) by_start.emplace(result.attribute("startTime").value(), result);
  for (const auto& [start, result] : by_start) results.append_move(result);
  std::ostringstream sorted;
  document.save(sorted, "", pugi::format_raw);
  return sorted.str();
}

}  // namespace deflake::runners::dotnet
