#include "tests/runners/plans.hpp"

namespace deflake::runners {

TEST_CASE("pytest's plans") {
  const Test test{.suite = "a.B", .name = "test_é[1]"};
  const std::string tests = "S/tests: [\"a.B\",\"test_\\u00e9[1]\"]\n";
  const std::string plugin_file = "plugin S/plugin/deflake_pytest.py";
  check_plans(
      "pytest",
      {
          {"pytest -q -- a.py",
           {},
           {"$ pytest -q -p deflake_pytest -- a.py", "DEFLAKE_PYTEST_REPEAT=1", "DEFLAKE_PYTEST_REPORTS=S/pytest",
            "DEFLAKE_PYTEST_RESULTS=1", "PYTHONPATH=S/plugin", plugin_file, "report S/pytest"},
           true},
          {"env PYTHONPATH=src pytest --junitxml r.xml",
           only_these({test}, 5),
           {"$ env PYTHONPATH=src:S/plugin pytest -p deflake_pytest", "DEFLAKE_PYTEST_ONLY=S/tests",
            "DEFLAKE_PYTEST_REPEAT=5", "DEFLAKE_PYTEST_REPORTS=S/pytest", "DEFLAKE_PYTEST_RESULTS=1",
            "PYTHONPATH=S/plugin", plugin_file, tests, "report S/pytest"},
           true},
          {"make test",
           all_but({test}),
           {"$ make test", "DEFLAKE_PYTEST_REPEAT=1", "DEFLAKE_PYTEST_REPORTS=S/pytest", "DEFLAKE_PYTEST_RESULTS=0",
            "DEFLAKE_PYTEST_SKIP=S/tests", "PYTEST_ADDOPTS=-p deflake_pytest", "PYTHONPATH=S/plugin", plugin_file,
            tests, "report S/pytest"}},
          {"make test", all_but({}), {"$ make test"}},
          {"python -I -m pytest", {}, {"$ python -I -m pytest --junitxml=S/pytest.xml", "report S/pytest.xml"}, true},
          {"python -I -m pytest",
           only_these({test}),
           {"! under python -I or -E, our plugin cannot load to select tests"}},
      });
  CHECK(skip_list_of("pytest", {{.name = "a\nb"}}) == "[\"\",\"a\\nb\"]\n");
}

TEST_CASE("pytest's runtime is the interpreter of its command or its script") {
  FakeMachine machine;
  machine.programs = {{"pytest", "#!/usr/bin/env python3.9\nimport pytest"}, {"py.test", "#!/bin/sh\n"}};
  const auto find = named("pytest")->find_runtime;
  CHECK(find({"venv/python", "-m", "pytest"}, 2, machine) == "venv/python");
  CHECK(find({"pytest"}, 0, machine) == "python3.9");
  CHECK(find({"py.test"}, 0, machine) == "python3");
}

}  // namespace deflake::runners
