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
    CHECK(text.ends_with(
        "  after_script: []\n  only: null\n  except: null\n  environment: null\n  release: null\n  pages: null\n"));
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

}  // namespace deflake::client
