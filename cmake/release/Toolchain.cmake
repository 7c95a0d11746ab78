# Compiles with zig, which brings the C and C++ libraries of each system. DEFLAKE_SYSTEM is such as linux-arm64.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DEFLAKE_SYSTEM DEFLAKE_ZIG)
string(REGEX MATCH "^(.*)-(.*)$" _ ${DEFLAKE_SYSTEM})
string(REPLACE arm64 aarch64 CMAKE_SYSTEM_PROCESSOR ${CMAKE_MATCH_2})
if(DEFLAKE_SYSTEM MATCHES linux)
  set(CMAKE_SYSTEM_NAME Linux)
  set(target ${CMAKE_SYSTEM_PROCESSOR}-linux-musl)
elseif(DEFLAKE_SYSTEM MATCHES macos)
  set(CMAKE_SYSTEM_NAME Darwin)
  set(target ${CMAKE_SYSTEM_PROCESSOR}-macos.12.0)
  set(CMAKE_INSTALL_NAME_TOOL false) # Only shared libraries need it.
else()
  set(CMAKE_SYSTEM_NAME Windows)
  set(target ${CMAKE_SYSTEM_PROCESSOR}-windows-gnu)
  set(CMAKE_RC_COMPILER ${DEFLAKE_ZIG}) # CMake wants one, and never runs it.
endif()

set(CMAKE_C_COMPILER ${DEFLAKE_ZIG} cc -target ${target})
set(CMAKE_CXX_COMPILER ${DEFLAKE_ZIG} c++ -target ${target})
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/Rules.cmake)
set(CMAKE_FIND_ROOT_PATH /nowhere)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
