find_package(SQLiteCpp REQUIRED)
file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${bench_sources})
target_link_libraries(bench PRIVATE deflake_server SQLiteCpp SQLite::SQLite3 Threads::Threads)
