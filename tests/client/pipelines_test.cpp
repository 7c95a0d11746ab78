#include "client/setup/pipelines.hpp"

#include "tests/runners/plans.hpp"

namespace deflake::client {
namespace {

PipelineChange change_of(const std::string& path, const std::string& pipeline) {
  runners::FakeMachine machine;
  machine.files = {{path, pipeline}};
  return change_pipelines({"URL", "", "main"}, machine);
}

// What GitLab's nightly job has for these lines of a job, up to what is added to each. "NIGHTLY" stands for the client.
std::string nightly_lines(const std::string& job) {
  const auto change = change_of(".gitlab-ci.yml", "test:\n" + job);
  REQUIRE(change.files.size() == 1);
  auto text = replace_all(change.files.front().second.text(), "curl -fsS URL/install.sh | sh; ", "");
  text = replace_all(text, "      curl -fsS URL/install.sh | sh\n", "");
  text = replace_all(text, "~/.local/bin/deflake rerun-disabled --server URL --", "NIGHTLY");
  const std::string heading = "deflake-nightly:\n";
  text.erase(0, text.find(heading) + heading.size());
  return text.substr(0, text.find("  rules:"));
}

}  // namespace

TEST_CASE("the nightly job ends with its test command") {
  const std::vector<std::pair<std::string, std::string>> scripts{
      {"pytest && ./ship", "NIGHTLY pytest"},
      {"cd a; pytest -q; ./ship  # Both.", "cd a; NIGHTLY pytest -q"},
      {"pytest -k 'a && b' a#b 2>&1 | tee log", "NIGHTLY pytest -k 'a && b' a#b 2>&1"},
      {"pytest -n $(nproc; true) ${{ a && 'b' || 'c' }} || ./ship",
       "NIGHTLY pytest -n $(nproc; true) ${{ a && 'b' || 'c' }}"},
      {R"("pytest -k \"a; b\" && ./ship")", R"("NIGHTLY pytest -k \"a; b\"")"},
      {"'pytest -k ''a; b'' -q && ./ship'", "'NIGHTLY pytest -k ''a; b'' -q'"},
      {"(cd a && pytest) && ./ship", "(cd a && NIGHTLY pytest; )"},
      {"(pytest) && ./ship", "(NIGHTLY pytest; )"},
      {"if true; then pytest; ./ship; fi", "if true; then NIGHTLY pytest; fi"},
      {"pytest\n      -q\n      && ./ship", "NIGHTLY pytest\n      -q"},
      {">\n      pytest\n      -q &&\n      ./ship", ">\n      NIGHTLY pytest\n      -q"},
      {"|\n      pytest \\\n        -q \\\n        && ./ship", "|\n      NIGHTLY pytest \\\n        -q"},
      {"|\n      pytest &&\n        ./ship\n\n      ./ship", "|\n      NIGHTLY pytest"},
      {"|\n      if a; then echo do; fi # (\n      for x in a b; do\n        if b; then\n          c\n        elif d; "
       "then\n"
       "          pytest $x\n          ./ship\n        fi\n      done\n      ./ship",
       "|\n      if a; then echo do; fi # (\n      for x in a b; do\n        if b; then\n          c\n        elif d; "
       "then\n"
       "          NIGHTLY pytest $x; fi; done"}};
  for (const auto& [script, nightly] : scripts) {
    CHECK(nightly_lines("  script:\n    - " + script + "\n    - ./ship\n  image: a\n") ==
          "  script:\n    - " + nightly + "\n  image: a\n");
    CHECK(nightly_lines("  script: " + script + "\n  image: a\n") == "  script: " + nightly + "\n  image: a\n");
  }
}

TEST_CASE("the nightly job neither deploys nor inherits a deployment") {
  CHECK(
      nightly_lines("  script: pytest\n  after_script: [./ship]\n  environment: live\n  release:\n    tag_name: a\n") ==
      "  script: NIGHTLY pytest\n");
  for (const std::string parent : {"extends: .ships", "<<: *ships"}) {
    const auto text =
        change_of(".gitlab-ci.yml", "test:\n  " + parent + "\n  script: pytest\n").files.front().second.text();
    CHECK(
        text.ends_with("  after_script: []\n  only: null\n  except: null\n  environment: null\n  release: null\n  "
                       "pages: null\n  needs: null\n  dependencies: null\n"));
  }
  const auto of_github =
      change_of(".github/workflows/ci.yml",
                "jobs:\n  a:\n    environment: live\n    steps:\n    - run: |\n        pytest\n        ./ship\n"
                "      shell: bash\n    - run: ./ship\n")
          .files.back()
          .second.text();
  CHECK((!contains(of_github, "live") && !contains(of_github, "ship")));
  CHECK(contains(of_github, "deflake rerun-disabled -- pytest\n      shell: bash\n      env:\n"));
  const auto of_jenkins = change_of("Jenkinsfile", "stage('a') { steps { sh 'pytest && ./ship'; sh './ship' } }\n");
  CHECK(contains(of_jenkins.files.back().second.text(), "-- pytest' } } }\n"));
}

TEST_CASE("a job that may run on Windows is named, and gets no line for another shell") {
  const auto change = change_of(".gitlab-ci.yml",
                                "a:\n  tags: [saas-windows]\n  script: pytest\nb:  # No Windows.\n  script: pytest\n");
  CHECK(change.files.front().second.text().starts_with(
      "a:\n  tags: [saas-windows]\n  script: pytest\nb:  # No Windows.\n  script: curl"));
  CHECK(contains(join(change.left_to_do, "\n"), ".gitlab-ci.yml:3 may run on Windows"));
  CHECK(change_of("azure-pipelines.yml",
                  "pool: {vmImage: windows-latest}\njobs:\n- job: a\n  steps:\n  - script: pytest\n")
            .files.empty());
}

TEST_CASE("the install line splits no command") {
  CHECK(change_of(".gitlab-ci.yml", "a:\n  script: |\n    #!/bin/sh\n    lint &&\n    pytest\n")
            .files.front()
            .second.text()
            .starts_with("a:\n  script: |\n    #!/bin/sh\n    curl -fsS URL/install.sh | sh\n    lint &&\n    "
                         "~/.local/bin/deflake run"));
}

TEST_CASE("a comment, a quoted text and a here-document hold no test command") {
  CHECK(change_of("Jenkinsfile", "// sh 'pytest'\n").files.empty());
  const auto finds_it = [](const std::string& before) {
    return !change_of(".gitlab-ci.yml",
                      "a:\n  script: |\n    " + replace_all(before, "\n", "\n    ") + "\n    pytest\n")
                .files.empty();
  };
  CHECK_FALSE(finds_it("docker run app sh -c \"\ntrue &&"));
  CHECK_FALSE(finds_it("docker run -i app sh <<'END'"));
  CHECK(finds_it("cat <<END\nIt's over.\nEND\necho \"a\nb\" \\\" # It's fine."));
}

TEST_CASE("the nightly job takes no anchor from the job that it copies") {
  CHECK(nightly_lines("  script: &tests\n    - &first a && b\n    - pytest\n") ==
        "  script: \n    - a && b\n    - NIGHTLY pytest\n");
}

TEST_CASE("the nightly job is a copy of one that can run by itself, and runs whatever starts it") {
  const std::string needy = "jobs:\n  a:\n    steps:\n    - run: pytest ${{ needs.setup.outputs.path }}\n";
  const auto alone = change_of(".github/workflows/ci.yml", needy);
  CHECK((alone.files.size() == 1 &&
         contains(alone.left_to_do.back(), "Each night on main, run: deflake rerun-disabled")));
  const auto nightly =
      change_of(".github/workflows/ci.yml", needy +
                                                "  b:\n    if: needs.setup.outputs.changed == 'true'\n    steps:\n"
                                                "    - if: github.event_name == 'pull_request'\n      run: pytest b\n")
          .files.back()
          .second.text();
  CHECK((!contains(nightly, "needs") &&
         contains(nightly, "- if: success()\n      run: deflake rerun-disabled -- pytest b")));
  CHECK_FALSE(change_of(".circleci/config.yml", "jobs:\n  a:\n    steps:\n    - run: pytest << parameters.path >>\n")
                  .has_nightly);
}

}  // namespace deflake::client
