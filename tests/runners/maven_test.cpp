#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("Maven's plans") {
  const Test method{.suite = "a.Cart", .name = "pays()"};
  const Test one_set{.suite = "a.Cart", .name = "adds(int)[2]"};
  const Test displayed{.suite = "a.User", .name = "logs in"};
  const std::string front = "$ mvn test -Dmaven.test.failure.ignore=true";
  const std::string back = " -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false";
  check_plans(
      "maven",
      {
          {"mvn test",
           {},
           {front, "report **/surefire-reports/TEST-*.xml", "report **/failsafe-reports/TEST-*.xml"},
           true},
          {"mvn clean test -Dtest=Own",
           only_these({one_set, displayed}),
           {front + " -Dtest=a.Cart#adds,a.User" + back}},
          {"mvn test -Dtest=Own", all_but({method, one_set, displayed}), {front + " -Dtest=Own,!a.Cart#pays" + back}},
          {"mvn test",
           only_these({{.suite = "The cart", .name = "pays"}}),
           {"! Maven cannot select a test by its display name"}},
          {"mvn deploy", {}, {"! 'deploy' would go ahead even if tests fail. Run it as a step after this one"}},
      });
  CHECK(skip_list_of("maven", {one_set}) == "**/Test*,**/*Test,**/*Tests,**/*TestCase");
  CHECK(skip_list_of("maven", {method}) == "**/Test*,**/*Test,**/*Tests,**/*TestCase,!a.Cart#pays");
}

}  // namespace deflake::runners
