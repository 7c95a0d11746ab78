// For Abseil's lookup of the local time zone, which would need a framework that only Apple's own tools have. We ask only
// for UTC.
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <sstream>
#undef __APPLE__
