#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("Gradle's plans") {
  const Test method{.suite = "a.Cart", .name = "pays()"};
  const Test one_set{.suite = "a.Cart", .name = "adds(int)[2]"};
  const std::string command = "$ ./gradlew test --init-script S/deflake.init.gradle";
  const std::string script = "plugin S/deflake.init.gradle";
  check_plans("gradle", {
                            {"./gradlew test", {}, {command, script, "report **/test-results/**/TEST-*.xml"}, true},
                            {"./gradlew clean test --tests Own",
                             only_these({one_set}),
                             {command, "DEFLAKE_GRADLE_ONLY=S/tests", script, "S/tests: a.Cart.adds\n"}},
                            {"./gradlew test",
                             all_but({method, one_set}),
                             {command, "DEFLAKE_GRADLE_SKIP=S/tests", script, "S/tests: a.Cart.pays\n"}},
                            {"gradle publishToMavenLocal",
                             {},
                             {"$ gradle publishToMavenLocal --init-script S/deflake.init.gradle", script}},
                            {"gradle :app:publish",
                             {},
                             {"! ':app:publish' would go ahead even if tests fail. Run it as a step after this one"}},
                        });
  CHECK(skip_list_of("gradle", {method, one_set}) == "a.Cart.pays\n");
}

}  // namespace deflake::runners
