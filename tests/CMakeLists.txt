find_package(Catch2 REQUIRED)

add_subdirectory(bench)
add_subdirectory(fuzz)

set(deflake_light_optimisation -O0) # They compile several times faster, and do little work themselves.
configure_file(.clang-tidy units/.clang-tidy COPYONLY)
add_executable(unit_tests support/main.cpp)
deflake_unit(unit_tests run_rule_tests detectors/runs/ detectors/flakes/ detectors/trunk/)
deflake_unit(unit_tests verdict_rule_tests detectors/verdicts/)
deflake_unit(unit_tests cause_rule_tests detectors/causes/)
deflake_unit(unit_tests rule_tests detectors/)
deflake_unit(unit_tests report_tests reports/)
deflake_unit(unit_tests client_tests client/ runners/ wire/)
deflake_unit(unit_tests other_tests *_test.cpp)
target_link_libraries(unit_tests PRIVATE deflake_server deflake_client Catch2::Catch2 ZLIB::ZLIB)
target_compile_definitions(unit_tests PRIVATE DEFLAKE_CATCH_VERSION=${Catch2_VERSION_MAJOR}
  DEFLAKE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
target_compile_options(unit_tests PRIVATE -O0)

# The first python3 on PATH may be a private one that lacks the system's packages.
function(deflake_has_test_modules result python)
  execute_process(COMMAND ${python} -c "import pytest, jsonschema, psycopg2" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(DEFLAKE_PYTHON python3 HINTS /usr/bin VALIDATOR deflake_has_test_modules)
if(NOT DEFLAKE_PYTHON)
  message(FATAL_ERROR "The tests need python3 with pytest, jsonschema and psycopg2. -DBUILD_TESTING=OFF leaves them out.")
endif()

# Each runs on SQLite, and again as postgres.NAME beside a PostgreSQL of its own.
set(beside_postgres ${DEFLAKE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/e2e/support/postgres.py)
set(choose_their_engines e2e.copy e2e.experiments e2e.outage e2e.servers e2e.tolerances)
function(deflake_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  if(NOT name IN_LIST choose_their_engines)
    add_test(NAME postgres.${name} COMMAND ${beside_postgres} ${ARGN})
    list(APPEND name postgres.${name})
  endif()
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "DEFLAKE_BINARY=$<TARGET_FILE:deflake>;PYTEST_DISABLE_PLUGIN_AUTOLOAD=1" TIMEOUT 900)
endfunction()

deflake_add_test(unit $<TARGET_FILE:unit_tests>)
file(GLOB e2e_files CONFIGURE_DEPENDS e2e/*/test_*.py)
foreach(path IN LISTS e2e_files)
  get_filename_component(name ${path} NAME_WE)
  string(REPLACE "test_" "e2e." name ${name})
  deflake_add_test(${name} ${DEFLAKE_PYTHON} -B -m pytest -q -p no:cacheprovider ${path})
endforeach()
