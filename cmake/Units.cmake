# Sources are compiled in some twenty units, since most of a file's cost is the headers that it shares with its
# neighbours. So names in unnamed namespaces must differ within a unit. `make check-files` compiles each file alone.
option(DEFLAKE_UNITS "Compile sources together, in units" ON)

# deflake_unit(TARGET NAME [HOT] PATH...) adds to TARGET the sources under these folders or globs that no earlier unit
# has taken. HOT marks those that uploads and pages spend their time in, which alone are worth the full optimisation.
function(deflake_unit target name)
  cmake_parse_arguments(PARSE_ARGV 2 unit HOT "" "")
  list(TRANSFORM unit_UNPARSED_ARGUMENTS REPLACE "/$" "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${unit_UNPARSED_ARGUMENTS})
  get_property(taken GLOBAL PROPERTY deflake_sources)
  list(REMOVE_ITEM sources "" ${taken})
  if(NOT sources)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY deflake_sources ${sources})

  if(DEFLAKE_UNITS)
    list(TRANSFORM sources REPLACE "^${PROJECT_SOURCE_DIR}/(.*)" "#include \"\\1\"  // NOLINT(bugprone-suspicious-include)\n")
    list(JOIN sources "" includes)
    # Only under this name does clang's analyser look into the sources that a file includes.
    set(sources ${CMAKE_CURRENT_BINARY_DIR}/units/UnifiedSource-${name}.cpp)
    file(CONFIGURE OUTPUT ${sources} CONTENT "${includes}")
  endif()
  if(NOT unit_HOT)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:${deflake_light_optimisation}>")
  endif()
  target_sources(${target} PRIVATE ${sources})
endfunction()
set(deflake_light_optimisation -O1)

# deflake_leave_out(PATH...) keeps these sources out of every later unit.
function(deflake_leave_out)
  list(TRANSFORM ARGN REPLACE "/$" "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set_property(GLOBAL APPEND PROPERTY deflake_sources ${sources})
endfunction()
