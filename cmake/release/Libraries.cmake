# In place of Dependencies.cmake, for a client that needs nothing installed: the same libraries, compiled from Debian's
# sources in DEFLAKE_SOURCES. Most are plain lists of files, since their own builds spend minutes on configuring.
set(from ${DEFLAKE_SOURCES})
set(made ${PROJECT_BINARY_DIR}/libraries)
set(CMAKE_CXX_STANDARD 20)
find_package(Threads REQUIRED)

# library(TARGET INCLUDE_FOLDER GLOB...)
function(library target headers)
  string(MAKE_C_IDENTIFIER "lib_${target}" name)
  list(TRANSFORM ARGN PREPEND ${from}/)
  file(GLOB sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "_(test|benchmark|testing)[.]cc$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC ${from}/${headers})
  target_compile_options(${name} PRIVATE -w)
  add_library(${target} ALIAS ${name})
  set(last ${name} PARENT_SCOPE)
endfunction()

# Those that are only headers are the installed ones, without the rest of this machine's.
file(MAKE_DIRECTORY ${made}/include)
foreach(folder CLI nlohmann tl)
  file(CREATE_LINK /usr/include/${folder} ${made}/include/${folder} SYMBOLIC)
endforeach()
add_library(headers INTERFACE)
target_include_directories(headers SYSTEM INTERFACE ${made}/include)
foreach(target CLI11::CLI11 nlohmann_json::nlohmann_json tl::expected)
  add_library(${target} ALIAS headers)
endforeach()

library(fmt::fmt fmtlib/include fmtlib/src/format.cc)
library(pugixml::pugixml pugixml/src pugixml/src/pugixml.cpp)
library(PkgConfig::re2 re2 re2/re2/*.cc re2/util/rune.cc re2/util/strutil.cc)
# Debian leaves out the tables that these scripts write.
foreach(script perl_groups.pl unicode_casefold.py unicode_groups.py)
  string(REGEX REPLACE ".*[.]py" python3 interpreter ${script})
  string(REGEX REPLACE ".*[.]pl" perl interpreter ${interpreter})
  add_custom_command(OUTPUT ${made}/${script}.cc COMMAND ${interpreter} ${from}/re2/re2/make_${script} > ${made}/${script}.cc)
  target_sources(${last} PRIVATE ${made}/${script}.cc)
endforeach()
library(PkgConfig::xxhash xxhash xxhash/xxhash.c)
library(simdjson::simdjson simdjson/singleheader simdjson/singleheader/simdjson.cpp)
target_compile_definitions(${last} PUBLIC SIMDJSON_IMPLEMENTATION_ICELAKE=0)
library(ZLIB::ZLIB zlib zlib/adler32.c zlib/crc32.c zlib/deflate.c zlib/inf*.c zlib/trees.c zlib/zutil.c)

set(absl abseil/absl)
library(absl::strings abseil ${absl}/strings/ascii.cc ${absl}/strings/match.cc ${absl}/strings/str_*.cc
  ${absl}/strings/string_view.cc ${absl}/strings/numbers.cc ${absl}/strings/charconv.cc ${absl}/strings/internal/charconv_*.cc
  ${absl}/strings/internal/memutil.cc ${absl}/numeric/int128.cc ${absl}/base/internal/raw_logging.cc
  ${absl}/base/internal/throw_delegate.cc)
library(absl::time abseil ${absl}/time/duration.cc ${absl}/time/format.cc ${absl}/time/time.cc ${absl}/time/internal/cctz/src/*.cc)
target_link_libraries(${last} PUBLIC absl::strings)
if(APPLE)
  target_compile_definitions(lib_ZLIB__ZLIB PRIVATE fdopen=fdopen) # Or it takes this for the Mac OS of 1999.
  set_source_files_properties(${from}/${absl}/time/internal/cctz/src/time_zone_lookup.cc PROPERTIES
    COMPILE_OPTIONS -include${CMAKE_CURRENT_LIST_DIR}/without_frameworks.h)
  set(ENABLE_IPV6 OFF CACHE STRING "") # With it, libcurl needs such a framework too.
endif()

set(files acl check_magic cryptor entry entry_sparse entry_xattr hmac ppmd8 rb read read_add_passphrase read_open_memory
  read_support_format_tar read_support_format_zip string string_sprintf util virtual random windows)
list(TRANSFORM files REPLACE "(.+)" "libarchive/libarchive/archive_\\1.c")
library(LibArchive::LibArchive libarchive/libarchive ${files})
target_compile_definitions(${last} PUBLIC LIBARCHIVE_STATIC PRIVATE PLATFORM_CONFIG_H="${CMAKE_CURRENT_LIST_DIR}/archive_config.h")
target_link_libraries(${last} PRIVATE ZLIB::ZLIB)

# Of ICU, the converters between encodings and their tables.
set(files charstr cmemory cstring putil stringpiece uarrsort ucln_cmn ucmndata ucnv ucnv2022 ucnv_bld ucnv_cb ucnv_cnv ucnv_ct
  ucnv_err ucnv_ext ucnv_io ucnv_lmb ucnv_u* ucnvbocu ucnvhz ucnvisci ucnvlat1 ucnvmbcs ucnvscsu udata* uenum uhash uinvchar
  umapfile umutex uobject ustr_cnv ustrfmt ustring utf_impl utrace)
list(TRANSFORM files REPLACE "(.+)" "icu/source/common/\\1.cpp")
library(ICU::uc icu/source/common ${files})
target_compile_definitions(${last} PUBLIC U_STATIC_IMPLEMENTATION PRIVATE U_COMMON_IMPLEMENTATION U_CHARSET_IS_UTF8=1
  UCONFIG_NO_FILE_IO=1 U_ENABLE_DYLOAD=0)
file(GLOB all_data ${from}/icu/source/data/in/icudt*l.dat)
get_filename_component(data ${all_data} NAME)
string(REPLACE l.dat _dat symbol ${data})
execute_process(COMMAND icupkg --list ${all_data} OUTPUT_VARIABLE unneeded COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "[^\n]+[.]cnv\n|cnvalias[.]icu\n" "" unneeded "${unneeded}")
file(WRITE ${made}/unneeded.txt "${unneeded}")
execute_process(COMMAND icupkg --remove ${made}/unneeded.txt ${all_data} ${made}/${data} COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${made}/icu_data.c CONTENT "_Alignas(16) const unsigned char ${symbol}[] = {\n#embed \"${data}\"\n};\n")
add_library(icu_data STATIC ${made}/icu_data.c)
target_compile_options(icu_data PRIVATE -w)
add_library(ICU::data ALIAS icu_data)

if(WIN32)
  target_sources(icu_data PRIVATE ${CMAKE_CURRENT_LIST_DIR}/icu_without_locales.cpp)
  target_include_directories(icu_data PRIVATE ${from}/icu/source/common)
  library(PkgConfig::uv libuv1/include libuv1/src/*.c libuv1/src/win/*.c)
  target_include_directories(${last} PRIVATE ${from}/libuv1/src)
  target_compile_definitions(${last} PRIVATE WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0602)
  target_compile_options(${last} PRIVATE -Wno-incompatible-function-pointer-types -Wno-int-conversion)
  target_link_libraries(${last} PUBLIC psapi user32 advapi32 iphlpapi userenv ws2_32)
  set(CURL_USE_SCHANNEL ON) # It trusts the system's certificates.
else()
  library(mbedtls mbedtls/include mbedtls/library/*.c)
  # Several threads may send at once.
  target_compile_definitions(${last} PUBLIC MBEDTLS_THREADING_C MBEDTLS_THREADING_PTHREAD)
  set(CURL_USE_MBEDTLS ON)
  set(MBEDTLS_INCLUDE_DIR ${from}/mbedtls/include)
  foreach(part MBEDTLS MBEDX509 MBEDCRYPTO)
    set(${part}_LIBRARY ${last})
  endforeach()
  set(HAVE_MBEDTLS_DES_CRYPT_ECB ON)
endif()

foreach(off BUILD_SHARED_LIBS BUILD_CURL_EXE BUILD_EXAMPLES BUILD_LIBCURL_DOCS BUILD_MISC_DOCS ENABLE_CURL_MANUAL PICKY_COMPILER
    CURL_USE_PKGCONFIG CURL_USE_OPENSSL CURL_USE_LIBPSL CURL_USE_LIBSSH2 USE_LIBIDN2 USE_NGHTTP2 CURL_BROTLI CURL_ZSTD CURL_ZLIB
    CURL_ENABLE_EXPORT_TARGET)
  set(${off} OFF CACHE STRING "")
endforeach()
foreach(on HTTP_ONLY CURL_DISABLE_INSTALL CURL_DISABLE_WEBSOCKETS)
  set(${on} ON CACHE STRING "")
endforeach()
set(CURL_CA_BUNDLE none CACHE STRING "") # util/http.cpp finds the system's.
set(CURL_CA_PATH none CACHE STRING "")
add_subdirectory(${from}/curl ${made}/curl EXCLUDE_FROM_ALL SYSTEM)
set_target_properties(libcurl_static PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(libcurl_static PRIVATE HAVE_LIBZ)
target_link_libraries(libcurl_static PRIVATE ZLIB::ZLIB)
