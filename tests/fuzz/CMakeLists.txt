# Compiled in every build, so that it is always checked; linked only for `make fuzz`.
add_library(reader_fuzzer OBJECT reader_fuzzer.cpp)
target_link_libraries(reader_fuzzer PUBLIC deflake_portable)

if(DEFLAKE_FUZZ)
  add_custom_target(fuzzers)
  foreach(reader junit trx nunit xunit testng native ctrf go tap pytest unittest totals upload)
    add_executable(fuzz_${reader})
    target_link_libraries(fuzz_${reader} PRIVATE reader_fuzzer)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${reader})
  endforeach()
endif()
