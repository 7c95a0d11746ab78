#include "runners/cargo/output.hpp"
#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("a Rust test program has nextest's suite, however Cargo names its package") {
  const auto suite = [](std::string_view package, std::string_view kind) {
    const nlohmann::json message{{"package_id", package},
                                 {"executable", R"(C:\target\cart-1.exe)"},
                                 {"profile", {{"test", true}}},
                                 {"target", {{"kind", {kind}}, {"name", "cart"}}}};
    return cargo::suites_in(message.dump()).at("cart-1.exe");
  };
  CHECK(suite("path+file:///a/shop#0.1.0", "rlib") == "shop");
  CHECK(suite("path+file:///a/b#my-shop@0.1.0", "test") == "my-shop::cart");
  CHECK(suite("shop 0.1.0 (path+file:///a/b)", "bin") == "shop::bin/cart");
}

}  // namespace deflake::runners
