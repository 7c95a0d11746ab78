#if DEFLAKE_CATCH_VERSION >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

// NOLINTNEXTLINE(bugprone-exception-escape): the session catches what tests throw.
int main(int argc, char** argv) { return Catch::Session().run(argc, argv); }
