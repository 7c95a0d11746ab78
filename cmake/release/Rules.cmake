# Unless it is told otherwise, zig adds a sanitizer and debugging information, and builds its libraries again for each
# level of optimisation.
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT "-O2 -g0 -ffunction-sections -fdata-sections")
  set(CMAKE_${language}_FLAGS_RELEASE_INIT -DNDEBUG)
  set(CMAKE_${language}_CREATE_STATIC_LIBRARY "<CMAKE_COMMAND> -E rm -f <TARGET>" "${DEFLAKE_ZIG} ar qcs <TARGET> <OBJECTS>")
endforeach()
set(CMAKE_EXE_LINKER_FLAGS_INIT -s)
