#include "model/runs/redaction.hpp"

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "util/text.hpp"

namespace deflake::redaction_test {

std::string cleaned(std::string text) {
  redact_known_shapes(text);
  return text;
}

// In parts, so that no scanner takes this file for a leak.
const std::string filler = "a1B2c3d4E5f6a1B2c3d4E5f6a1B2c3d4E5f6";

TEST_CASE("well-known shapes of secret are redacted, and the text around them stays") {
  for (const auto& secret :
       {"ghp_" + filler, "github_pat_" + filler, "glpat-" + filler, std::string{"AKIA"} + "ABCDEFGH23456789",
        "xoxb-1" + filler, "sk_live_" + filler, "npm_" + filler, fmt::format("eyJ{0}.eyJ{0}.{0}", filler),
        fmt::format("-----BEGIN RSA {0} KEY-----\n{1}\n-----END RSA {0} KEY-----", "PRIVATE", filler)}) {
    CHECK(cleaned(fmt::format("401 for '{}', é", secret)) == "401 for '[redacted]', é");
  }
  CHECK(cleaned("Authorization: Basic " + filler + " sent") == "Authorization: Basic [redacted] sent");
  CHECK(cleaned("postgres://shop:hunter2@db:5432/x") == "postgres://shop:[redacted]@db:5432/x");
  CHECK(cleaned("amqp://shop:a@b@db/x and https://" + filler + "@host/x") ==
        "amqp://shop:[redacted]@db/x and https://[redacted]@host/x");
  CHECK(cleaned("DB_PASSWORD=ck&X6lPr$w X-Api-Key: " + filler) == "DB_PASSWORD=[redacted] X-Api-Key: [redacted]");
  CHECK(cleaned("-----BEGIN PRIVATE" + std::string{" KEY----- is missing"}) == "[redacted] is missing");
  CHECK(cleaned("GET /a?x=1&access_token=" + filler + "&y=2") == "GET /a?x=1&access_token=[redacted]&y=2");
  CHECK(cleaned("{'NPM_TOKEN': '" + filler + "'}") == "{'NPM_TOKEN': '[redacted]'}");
}

TEST_CASE("ordinary failures are left alone, and so is what was redacted before") {
  for (const auto* text :
       {"assert token == expected_token", "commit 3b9d1460c0dca3f1421b333b9d1460c0dca3f142",
        "http://localhost:8080/a@b", "task-runner-with-a-very-long-name-indeed-it-is", "postgres://shop:[redacted]@db",
        "Bearer token is missing", "http://localhost:3000?email=a@b.com", "assert EOS_TOKEN==pad_token_id"}) {
    CHECK(cleaned(text) == text);
  }
}

TEST_CASE("a redacted text is the same as any that it may have been") {
  CHECK(same_but_for_secrets("log_in('[redacted]')", "log_in('hunter')"));
  CHECK(same_but_for_secrets("log_in('hunter')", "log_in('[redacted]')"));
  CHECK_FALSE(same_but_for_secrets("log_in('[redacted]')", "log_out('hunter')"));
  CHECK_FALSE(same_but_for_secrets("a * b", "a + b"));
}

TEST_CASE("a named text is redacted as it is written, and a pattern as a regular expression") {
  const std::vector<std::string> patterns{R"(acme-\d{4})"};
  const std::vector<std::string> texts{"p.ss(word"};
  std::string text = "acme-1234 p.ss(word pass(word";
  CHECK(Redactor{patterns, texts}.redact(text));
  CHECK(text == "[redacted] [redacted] pass(word");
  text = "got a1B2c3d4E5f6a…";
  CHECK(Redactor{{}, std::vector{filler}}.redact(text));
  CHECK(text == "got [redacted]");
}

TEST_CASE("a command loses the values that are named like secrets, and nothing else") {
  using Words = std::vector<std::string>;
  Words words{"env",
              "DB_PASS=x1",
              "pytest",
              "--api-key",
              "k",
              "--password=a b",
              "-Dapp.token=t",
              "sh",
              "run --secret s; X_TOKEN='a b' go",
              "postgres://u:pw@h/db"};
  redact_command(words);
  CHECK(join(words, " ") ==
        "env DB_PASS=[redacted] pytest --api-key [redacted] --password=[redacted] -Dapp.token=[redacted] sh run "
        "--secret [redacted] X_TOKEN=[redacted] go postgres://u:[redacted]@h/db");
  const Words plain{"pytest", "tests/test_token.py", "-k",       "token", "--no-auth",
                    "-x",     "--tokenizer=bpe",     "--bypass", "fast"};
  redact_command(words = plain);
  CHECK(words == plain);
}

}  // namespace deflake::redaction_test
