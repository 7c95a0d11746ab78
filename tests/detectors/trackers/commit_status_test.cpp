#include "detectors/trackers/commit_status.hpp"

#include "detectors/trackers/owner_news.hpp"
#include "detectors/trackers/retries.hpp"
#include "tests/support/catch.hpp"

namespace deflake::detectors::commit_status_test {
namespace {

using namespace std::chrono_literals;

constexpr TimePoint start{1000h};

TEST_CASE("forty shards do not make forty statuses") {
  const PostedStatus posted{"39 to come", Status::pending, start};
  CHECK(need_to_post(posted, {"39 to come", Status::pending, start + 5min}, 1min) == Posting::none);
  CHECK(need_to_post(posted, {"38 to come", Status::pending, start + 5s}, 1min) == Posting::later);
  CHECK(need_to_post(posted, {"38 to come", Status::pending, start + 1min}, 1min) == Posting::lesser);
  CHECK(need_to_post(posted, {"it fails", Status::failed, start + 5s}, 1min) == Posting::urgent);
  CHECK(need_to_post({}, posted, 1min) == Posting::lesser);
}

TEST_CASE("a status is posted once more after a request that got no answer") {
  PostedStatus wanted{"it fails", Status::failed, start};
  CHECK(after_posting({}, wanted, 2min).repeat_at == TimePoint{});
  const auto posted = after_posting({.time = start - 1s}, wanted, 2min);
  wanted.time = start + 1min;
  CHECK(need_to_post(posted, wanted, 1min) == Posting::none);
  wanted.time = start + 2min;
  CHECK(need_to_post(posted, wanted, 1min) == Posting::urgent);
  CHECK(after_posting(posted, wanted, 2min).repeat_at == TimePoint{});
}

TEST_CASE("an annotation has the first line of the test's file that the failure names") {
  const auto line_in = [](const char* trace) { return annotation_for({.file = "a/cart.x"}, "", trace).value().line; };
  CHECK(line_in("File \"/w/a/cart.x\", line 12, in test") == 12);
  CHECK(line_in("at f (my_cart.x:3:1)\nat g (/w/a/cart.x:40:9)") == 40);
  CHECK(line_in("at Cart.Pay() in C:\\a\\cart.x:line 7") == 7);
  CHECK(line_in("no place") == 1);
  CHECK(!annotation_for({}, "", "cart.x:3"));
}

TEST_CASE("lesser writes get half of an hour's") {
  const std::vector writes{start - 61min, start - 30min, start - 10min};
  CHECK(time_of_next_write(writes, 4, Urgency::lesser, start) == start + 30min);
  CHECK(!time_of_next_write(writes, 4, Urgency::full, start));
  CHECK(!time_of_next_write(writes, 3, Urgency::full, start));
}

TEST_CASE("a digest's week begins on Monday, and only passes fix a test") {
  const auto week = [](const char* time) { return week_of(parse_time(time).value()); };
  CHECK(week("2025-03-02T23:59:59Z") + 1 == week("2025-03-03"));
  CHECK(week("2025-03-03") == week("2025-03-09"));
  WeeklyDigests digests;
  digests.add({.action = Action::enable, .test = {.name = "by hand"}}, {});
  digests.add({.action = Action::enable, .evidence = {{"passes", 30}}, .test = {.name = "earned"}}, {});
  CHECK(digests.by_owner.at("none").fixed == std::set<std::string>{"earned"});
}

}  // namespace
}  // namespace deflake::detectors::commit_status_test
