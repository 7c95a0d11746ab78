# Compiled in every build, so that it is always checked; linked only for `make fuzz`.
add_library(reader_fuzzer OBJECT reader_fuzzer.cpp)
target_link_libraries(reader_fuzzer PUBLIC deflake_portable)

if(DEFLAKE_FUZZ)
  add_executable(fuzzers)
  target_link_libraries(fuzzers PRIVATE reader_fuzzer)
  target_link_options(fuzzers PRIVATE -fsanitize=fuzzer)
endif()
