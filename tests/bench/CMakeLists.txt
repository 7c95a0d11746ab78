file(GLOB bench_sources CONFIGURE_DEPENDS *.cpp)
add_executable(bench ${bench_sources})
target_link_libraries(bench PRIVATE deflake_portable SQLiteCpp SQLite::SQLite3 Threads::Threads)
