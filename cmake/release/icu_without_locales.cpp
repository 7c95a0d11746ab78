// ICU's converters never ask for Windows' locale or time zone, but its linker wants these all the same.
#include <cstdlib>

#include <unicode/utypes.h>

extern "C" void uloc_canonicalize() { std::abort(); }
extern "C" void uprv_detectWindowsTimeZone() { std::abort(); }
