#include "client/secrets.hpp"

#include "reports/containers/gzip.hpp"
#include "tests/support/catch.hpp"

namespace deflake::client::secrets_test {

std::string message_in(const std::string& bytes, const std::string& secret) {
  const auto report = read_files(without_secrets({{"report", bytes}}, {secret}, {}), {}).value();
  return fmt::format("{}: {}", report.executions.at(0).name, report.executions.at(0).message);
}

std::string junit(const std::string& name, const std::string& message) {
  return fmt::format(R"(<testsuite><testcase name="{}"><failure message="{}"/></testcase></testsuite>)", name, message);
}

TEST_CASE("a secret is the value of a variable that is named like one, unless it is a plain word, number or path") {
  CHECK(secrets_in({{"DB_PASSWORD", "postgres"},
                    {"DEPLOY_KEY", "k3y-of-deploy"},
                    {"HOME", "s3cret-looking"},
                    {"MAX_TOKENS", "100000000"},
                    {"TOKEN_FILE", "token-1.txt"},
                    {"GOOGLE_APPLICATION_CREDENTIALS", "/run/key.json"},
                    {"MY_SECRET", "line one 1\nline 2 two\n"},
                    {"SHORT_TOKEN", "a1"}},
                   "given-as-a-flag") == Words{"given-as-a-flag", "k3y-of-deploy", "line 2 two", "line one 1"});
}

TEST_CASE("a secret is redacted however its report spells or packs it") {
  const std::string secret = R"(p&ss"w/rd+1)";
  CHECK(message_in(junit("t", "got p&amp;ss&quot;w/rd+1!"), secret) == "t: got [redacted]!");
  CHECK(message_in(junit("t", "got p&#38;ss&#x22;w%2Frd%2b1!"), secret) == "t: got [redacted]!");
  CHECK(message_in(R"([{"name": "t", "status": "failed", "message": "got p\u0026ss\"w\/rd+1!"}])", secret) ==
        "t: got [redacted]!");
  CHECK(message_in(reports::gzip(junit("t", "got hunter-22")), "hunter-22") == "t: got [redacted]");
  CHECK(message_in(junit("t", "assert 'Cq7Zk29xLm4P...uu77vv' == 'x'"), "Cq7Zk29xLm4PabcdefTTuu77vv") ==
        "t: assert '[redacted]' == 'x'");
  std::string wide = "\xFF\xFE";
  for (const char c : R"(<?xml version="1.0" encoding="UTF-16"?>)" + junit("t", "got hunter-22")) wide += {c, '\0'};
  CHECK(message_in(wide, "hunter-22") == "t: got [redacted]");
}

TEST_CASE("a value that is part of a test's name stays, so that the test stays itself") {
  CHECK(message_in(junit("test_password_reset", "boom"), "test_password") == "test_password_reset: boom");
}

}  // namespace deflake::client::secrets_test
