cmake_minimum_required(VERSION 3.25)
project(deflake VERSION 0.1.0 LANGUAGES C CXX)

option(DEFLAKE_SERVER "Build the server too, and not only the client" ON)
option(BUILD_TESTING "Build the tests, which need the server" ON)
include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

# What needs no database or socket, and so can run inside a CI job too.
file(GLOB portable_sources CONFIGURE_DEPENDS model/*.cpp reports/*.cpp detectors/*.cpp api/wire/*.cpp)
add_library(deflake_portable STATIC ${portable_sources})
file(GLOB helpers CONFIGURE_DEPENDS cli/helpers/deflake*)
deflake_embed(deflake_portable embedded_helpers ${helpers})
target_include_directories(deflake_portable PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(deflake_portable PUBLIC DEFLAKE_VERSION="${PROJECT_VERSION}")
target_link_libraries(deflake_portable
  PUBLIC fmt::fmt tl::expected nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::re2
  PRIVATE simdjson::simdjson PkgConfig::xxhash LibArchive::LibArchive ZLIB::ZLIB)

file(GLOB client_sources CONFIGURE_DEPENDS cli/client/*.cpp cli/adapters/*.cpp)
add_library(deflake_client STATIC ${client_sources})
target_link_libraries(deflake_client PUBLIC deflake_portable Threads::Threads PRIVATE CURL::libcurl)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "serve\\.cpp$")
add_library(deflake_commands OBJECT ${command_sources})
target_link_libraries(deflake_commands PUBLIC deflake_client CLI11::CLI11)

add_executable(deflake_client_only cli/no_serve.cpp)
set_target_properties(deflake_client_only PROPERTIES OUTPUT_NAME deflake RUNTIME_OUTPUT_DIRECTORY client)
target_link_libraries(deflake_client_only PRIVATE deflake_commands)

if(DEFLAKE_SERVER)
  file(GLOB server_sources CONFIGURE_DEPENDS storage/*.cpp storage/*/*.cpp service/*.cpp api/*.cpp api/pages/*.cpp bot/*.cpp server/*.cpp)
  add_library(deflake_server STATIC ${server_sources})
  file(GLOB migrations CONFIGURE_DEPENDS migrations/*.sql)
  deflake_embed(deflake_server embedded_migrations ${migrations})
  deflake_embed(deflake_server embedded_api_files ${PROJECT_SOURCE_DIR}/api/openapi.json)
  file(GLOB page_files CONFIGURE_DEPENDS api/pages/assets/* api/pages/templates/*)
  deflake_embed(deflake_server embedded_page_files ${page_files})
  target_include_directories(deflake_server SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
  target_link_libraries(deflake_server
    PUBLIC deflake_portable spdlog::spdlog Threads::Threads
    PRIVATE Boost::headers Boost::url CURL::libcurl OpenSSL::SSL PostgreSQL::PostgreSQL SQLite::SQLite3 PkgConfig::zstd tomlplusplus::tomlplusplus)

  add_executable(deflake cli/serve.cpp)
  target_link_libraries(deflake PRIVATE deflake_commands deflake_server)

  if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
  endif()
endif()

include(cmake/Packaging.cmake)
