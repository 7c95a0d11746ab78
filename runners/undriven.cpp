
#include "runners/table.hpp"

namespace deflake::runners {
namespace {

Words with_unittest(const Test& test) { return {"python", "-m", "unittest", "--", test.selector}; }

Words with_mocha(const Test& test) {
  return {"npx", "mocha", "--fgrep=" + (test.selector.empty() ? test.name : test.selector)};
}

Words with_dotnet(const Test& test) {
  return {"dotnet", "test", "--filter", "FullyQualifiedName~" + test.selector.substr(0, test.selector.find('('))};
}

}  // namespace

std::span<const Runner> undriven() {
  static const std::vector<Runner> table{
      {.producers = {"unittest"}, .runtime = python_runtime, .reproduce = with_unittest},
      {.producers = {"Mocha"}, .runtime = node_runtime, .reproduce = with_mocha},
      {.producers = {"node:test"}, .runtime = node_runtime},
      {.producers = {"TestNG"}, .reproduce = maven::runner().reproduce},
      {.producers = {"VSTest", "NUnit", "xUnit.net"}, .reproduce = with_dotnet},
  };
  return table;
}

}  // namespace deflake::runners
