#include "model/pytorch/naming.hpp"

#include <string>

#include "tests/support/facts.hpp"

namespace deflake::tables::naming_test {
namespace {

TEST_CASE("PyTorch knows these platforms, two of them by two names") {
  check_rows<bool>({
      {"one of its own", is_pytorch_platform("rocm"), true},
      {"another", is_pytorch_platform("freebsd"), false},
      {"all is no platform", is_pytorch_platform(""), false},
  });
  check_rows({
      {"mac", std::string{synonym_of("mac")}, "macos"},
      {"macos", std::string{synonym_of("macos")}, "mac"},
      {"win", std::string{synonym_of("win")}, "windows"},
      {"windows", std::string{synonym_of("windows")}, "win"},
      {"any other is itself", std::string{synonym_of("linux")}, "linux"},
  });
}

TEST_CASE("PyTorch names a test by its class, and without a dtype and a device before that") {
  const auto generic = [](const char* name) { return std::string{generic_name(name)}; };
  check_rows({
      {"a class in a module", std::string{class_of("test.test_ops.TestOps")}, "TestOps"},
      {"a bare class", std::string{class_of("TestOps")}, "TestOps"},
      {"a device and a dtype", generic("test_add_cuda_float16"), "test_add"},
      {"a dtype alone", generic("test_add_bool"), "test_add"},
      {"a device alone stays", generic("test_add_cuda"), "test_add_cuda"},
      {"only the last dtype goes", generic("test_add_cuda_int8_int16"), "test_add_cuda_int8"},
      {"a dtype that is the whole name", generic("bool"), "bool"},
  });
}

TEST_CASE("an entry matches as PyTorch does: the class begins alike, and the name is equal or generic") {
  const Test listed{.suite = "__main__.TestOps", .name = "test_add"};
  check_rows<bool>({
      {"in any module", matches_as_pytorch(listed, "test_ops.TestOps", "test_add"), true},
      {"a longer class", matches_as_pytorch(listed, "TestOpsCUDA", "test_add"), true},
      {"a shorter class", matches_as_pytorch(listed, "TestOp", "test_add"), false},
      {"a device and a dtype", matches_as_pytorch(listed, "TestOps", "test_add_cuda_float16"), true},
      {"a device alone", matches_as_pytorch(listed, "TestOps", "test_add_cuda"), false},
      {"a longer name", matches_as_pytorch(listed, "TestOps", "test_addmm"), false},
      {"an entry for one dtype", matches_as_pytorch({.name = "test_add_int8"}, "TestOps", "test_add_int8"), true},
      {"and another dtype", matches_as_pytorch({.name = "test_add_int8"}, "TestOps", "test_add_int16"), false},
  });
}

}  // namespace
}  // namespace deflake::tables::naming_test
