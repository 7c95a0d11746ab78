#include "util/system/windows_commands.hpp"

#include "tests/support/catch.hpp"
#include "util/text.hpp"

namespace deflake::windows {

TEST_CASE("a batch file gets each word within quotes that no word can end") {
  CHECK(line_for_cmd({R"(C:\my tools\mvn.CMD)", "test", "", R"(-Dtest=A#b&c)", R"(x"&calc)", R"(ends \)"}) ==
        R"(/d /e:on /v:off /s /c ""C:\my tools\mvn.CMD" test "" "-Dtest=A#b&c" "x""&calc" "ends \\"")");
  CHECK(line_for_cmd({"python.exe", "a&b"}) == std::nullopt);
}

TEST_CASE("what Windows would cut off or expand is refused") {
  const auto cause = [](const std::vector<std::string>& words) { return why_unfit(words).value_or("fits"); };
  for (const auto* word : {"%PATH%", "50%%OS%", "%cd:~0%", "%=C:%"})
    CHECK(contains(cause({"a.bat", word}), "for a variable"));
  CHECK(contains(cause({"a.bat", "%PATH:a", "b%"}), "for a variable"));
  CHECK(cause({"a.bat", "--maxWorkers=50%"}) == "fits");
  CHECK(cause({"a.exe", "%PATH%", "a\nb", std::string(9000, 'x')}) == "fits");
  CHECK(contains(cause({"a.bat", "a\nb"}), "line break"));
  CHECK(contains(cause({"a.bat", std::string(9000, 'x')}), "characters"));
  CHECK(contains(cause({"a.exe", std::string(33'000, 'x')}), "characters"));
}

}  // namespace deflake::windows
