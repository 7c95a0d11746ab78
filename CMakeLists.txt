cmake_minimum_required(VERSION 3.25)
project(deflake VERSION 0.1.0 LANGUAGES C CXX)

option(DEFLAKE_SERVER "Build the server too, and not only the client" ON)
option(BUILD_TESTING "Build the tests, which need the server" ON)
include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/Units.cmake)

# What needs no database, and so can run inside a CI job too.
add_library(deflake_portable STATIC)
deflake_unit(deflake_portable settings model/projects/ model/door/ model/causes/ model/object_reader.cpp)
deflake_unit(deflake_portable model HOT util/ model/)
deflake_unit(deflake_portable xml_reports HOT reports/dialects/ reports/formats/*unit.cpp reports/formats/trx.cpp
  reports/formats/testng.cpp reports/formats/pytest_console.cpp reports/formats/shared/pytest_session.cpp
  reports/formats/shared/xml.cpp reports/formats/shared/durations.cpp)
deflake_unit(deflake_portable reports HOT reports/)
deflake_unit(deflake_portable results HOT detectors/runs/ detectors/flakes/ detectors/causes/keeping.cpp)
deflake_unit(deflake_portable door detectors/door/)
deflake_unit(deflake_portable causes detectors/causes/)
deflake_unit(deflake_portable detectors detectors/)
deflake_unit(deflake_portable insights HOT insights/)
deflake_unit(deflake_portable runners runners/)
deflake_unit(deflake_portable wire HOT wire/)
file(GLOB plugins CONFIGURE_DEPENDS runners/*/deflake*)
deflake_embed(deflake_portable embedded_plugins ${plugins})
target_include_directories(deflake_portable PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(deflake_portable PUBLIC DEFLAKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(deflake_portable
  PUBLIC fmt::fmt tl::expected nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::re2
  PRIVATE absl::strings absl::time ICU::uc ICU::data simdjson::simdjson PkgConfig::xxhash CURL::libcurl LibArchive::LibArchive ZLIB::ZLIB)

add_library(deflake_client STATIC)
deflake_unit(deflake_client vetting client/door/)
deflake_unit(deflake_client experiments client/causes/)
deflake_unit(deflake_client client client/)
target_link_libraries(deflake_client PUBLIC deflake_portable Threads::Threads)

# Each program has one of these two files.
set_property(GLOBAL APPEND PROPERTY deflake_sources ${PROJECT_SOURCE_DIR}/cli/serve.cpp ${PROJECT_SOURCE_DIR}/cli/no_serve.cpp)
add_library(deflake_commands OBJECT)
deflake_unit(deflake_commands cures cli/causes/ cli/agents/)
deflake_unit(deflake_commands cli cli/)
target_link_libraries(deflake_commands PUBLIC deflake_client PRIVATE CLI11::CLI11)

add_executable(deflake_client_only cli/no_serve.cpp)
set_target_properties(deflake_client_only PROPERTIES OUTPUT_NAME deflake RUNTIME_OUTPUT_DIRECTORY client)
target_link_libraries(deflake_client_only PRIVATE deflake_commands)

if(DEFLAKE_SERVER)
  add_library(deflake_server STATIC)
  deflake_unit(deflake_server stored_runs HOT storage/runs/ storage/packing.cpp)
  deflake_unit(deflake_server stored_json storage/json_columns.cpp)
  deflake_unit(deflake_server engines HOT storage/sqlite/ storage/postgres/ storage/copy.cpp)
  deflake_unit(deflake_server storage HOT storage/)
  deflake_unit(deflake_server uploads HOT service/runs/ service/flakes/ service/verdicts/ service/trunk/ service/quarantine/)
  deflake_unit(deflake_server service HOT service/)
  deflake_unit(deflake_server job_tokens api/job_tokens.cpp api/issuer_keys.cpp)
  deflake_unit(deflake_server api HOT api/)
  deflake_unit(deflake_server forges bot/forges/)
  # These files use the bot's kind of JSON, which is then compiled once.
  deflake_unit(deflake_server bot bot/ server/config.cpp server/job_bindings.cpp server/log.cpp)
  deflake_unit(deflake_server server server/)
  file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
  deflake_embed(deflake_server embedded_migrations ${migrations})
  deflake_embed(deflake_server embedded_api_files ${PROJECT_SOURCE_DIR}/api/openapi.json)
  file(GLOB page_files CONFIGURE_DEPENDS api/pages/assets/* api/pages/templates/*)
  deflake_embed(deflake_server embedded_page_files ${page_files})
  target_include_directories(deflake_server SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
  target_link_libraries(deflake_server
    PUBLIC deflake_portable spdlog::spdlog Threads::Threads
    PRIVATE absl::strings Boost::headers Boost::url PkgConfig::cmark PkgConfig::jwt OpenSSL::SSL PostgreSQL::PostgreSQL SQLite::SQLite3 PkgConfig::zstd tomlplusplus::tomlplusplus)

  add_executable(deflake cli/serve.cpp)
  target_link_libraries(deflake PRIVATE deflake_commands deflake_server)

  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

include(cmake/Packaging.cmake)
