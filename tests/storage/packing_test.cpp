#include "storage/packing.hpp"

#include <random>

#include "storage/connection.hpp"
#include "tests/support/catch.hpp"

namespace deflake::storage {
namespace {

TEST_CASE("what is packed unpacks the same") {
  std::mt19937_64 random{1};
  for (const int size : {0, 1, 10, 5000}) {
    TestSet tests;
    std::map<TestId, std::int64_t> repeats;
    std::vector<std::int32_t> durations{-1, 0, INT32_MAX};
    for (TestId test; std::ssize(tests) < size;) {
      test.value += 1 + static_cast<std::int64_t>(random() % (1ULL << random() % 40));
      tests.push_back(test);
      repeats[test] = static_cast<std::int64_t>(random() % 1000);
      durations.push_back(static_cast<std::int32_t>(random() % 100'000));
    }
    CHECK(unpack_test_set(pack_test_set(tests)) == tests);
    CHECK(unpack_repeats(pack_repeats(repeats)) == repeats);
    const auto packed = pack_durations(durations);
    for (std::int64_t index = 0; index < std::ssize(durations); index += 1 + index / 8)
      CHECK(unpack_duration(packed, index).value_or(-1) == durations[index]);
  }
}

TEST_CASE("the stored encodings stay as they are") {
  using namespace std::string_literals;
  CHECK(pack_test_set(TestSet{TestId{1}, TestId{2}, TestId{302}}) == "\0\x01\x01\xAC\x02"s);
  CHECK(pack_durations({-1, 0, 127}) == "\0\0\x01\x80\x01"s);
  CHECK(pack_repeats({{TestId{5}, 2}, {TestId{7}, 3}}) == "\0\x05\x02\x02\x03"s);
}

TEST_CASE("damaged bytes are an error and not a shorter set") {
  const auto packed = pack_text(std::string(1000, 'x'));
  for (std::size_t size = 0; size < packed.size(); ++size)
    CHECK_THROWS_AS(unpack_text(packed.substr(0, size)), StorageError);
  CHECK_THROWS_AS(unpack_test_set(std::string{"\0\x01\x80", 3}), StorageError);
}

}  // namespace
TEST_CASE("an order comes back as it was, and the usual one costs next to nothing") {
  const Order order{{9_test, 2_test, 300_test}, {}, {1_test}};
  CHECK(unpack_order(pack_text(encode_order(order))) == order);
  Order usual(1);
  for (std::int64_t id = 1; id <= 10'000; ++id) usual[0].emplace_back(id);
  CHECK(pack_text(encode_order(usual)).size() < 40);
}

}  // namespace deflake::storage
