#include "runners/dotnet/trx_order.hpp"
#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("VSTest's results are put into the order in which they began") {
  Account account;
  const auto sorted = dotnet::in_order_of_starts(
      R"(<TestRun><Results><b startTime="2"/><a startTime="1"/></Results></TestRun>)", account);
  CHECK(contains(sorted, R"(<Results><a startTime="1"/><b startTime="2"/></Results>)"));
  CHECK(dotnet::in_order_of_starts("<TestRun><Res", account) == "<TestRun><Res");
}

}  // namespace deflake::runners
