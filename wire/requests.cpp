#include "wire/requests.hpp"

#include "model/object_reader.hpp"
#include "model/runs/folder.hpp"
#include "model/runs/parameters.hpp"

namespace deflake::wire {
namespace {

constexpr std::size_t max_reason = 2000;

std::set<QuarantineId> read_ids(ObjectReader& read) {
  std::set<QuarantineId> ids;
  const auto* given = read.find("ids");
  for (const auto& id : given == nullptr ? nlohmann::json::array() : *given) {
    if (!id.is_number_integer()) read.reject("ids", "a list of quarantines' ids");
    if (id.is_number_integer()) ids.insert(id.get<QuarantineId>());
  }
  return ids;
}

// What `make` reads from a JSON object with no fields but these, unless it is mistaken.
template <class Make>
Result<std::invoke_result_t<Make, ObjectReader&>> read_body(std::string_view body,
                                                            const std::vector<std::string_view>& fields, Make make) {
  const auto object = parse_object(body);
  if (!object) return fail(object.error());
  ObjectReader read{*object};
  read.allow_only(fields);
  auto request = make(read);
  if (read.error()) return fail(*read.error());
  return request;
}

}  // namespace

Result<DisableRequest> parse_disable_request(std::string_view body, const Limits& limits) {
  return read_body(
      body, {"match", "suite", "name", "file", "folder", "platforms", "reason", "until", "issue", "excuses"},
      [&](ObjectReader& read) {
        const auto word = read.text("match", 100);
        if (!is_among(word, {"", "exact", "pattern"})) read.reject("match", "exact or pattern");
        const auto excuses = read.text("excuses", 100);
        if (!is_among(excuses, {"", "every_failure", "known_flakes"}))
          read.reject("excuses", "every_failure or known_flakes");
        const auto* const named = read.find("issue");
        const auto issue =
            named != nullptr && named->is_string() ? parse_issue_name(named->get<std::string>()) : std::nullopt;
        DisableRequest request{
            .match = from_name<Match>(word).value_or(Match::exact),
            .test = {.suite = read.text("suite", limits.name_bytes), .name = read.text("name", limits.name_bytes)},
            .platforms = read.platforms("platforms"),
            .reason = read.text("reason", max_reason),
            .until = read.time("until"),
            .issue = issue ? issue->number : read.positive_integer("issue"),
            .only_flakes = excuses == "known_flakes",
            .issue_key = issue ? issue->key : ""};
        redact_known_shapes(request.reason);  // People paste a failure there.
        const auto folder = read.text("folder", 500);
        request.test.folder = folder_at("", folder);
        if (!folder.empty() && (request.test.folder.empty() || request.match == Match::pattern))
          read.reject("folder", "one test's folder, as a path from the repository's root");
        if (request.match == Match::pattern) {
          const auto pattern = read.test_pattern();
          if (pattern == TestPattern{})
            read.reject("name", "given, or else 'suite' or 'file': this would disable every test");
          request.test = {.suite = pattern.suite, .name = pattern.name, .file = pattern.file};
        } else if (trim(request.test.name).empty()) {
          read.reject("name", R"(the name of the test to disable, unless "match" is "pattern")");
        }
        return request;
      });
}

Result<HeldRequest> parse_held_request(std::string_view body) {
  return read_body(body, {"ids", "all", "reason"}, [&](ObjectReader& read) {
    HeldRequest request{.ids = read_ids(read), .all = read.flag("all"), .reason = read.text("reason", max_reason)};

    if (request.all != request.ids.empty()) read.reject("ids", R"(a list of quarantines' ids, unless "all" is true)");
    return request;
  });
}

Result<EnableRequest> parse_enable_request(std::string_view body) {
  return read_body(body, {"ids", "platform", "reason"}, [&](ObjectReader& read) {
    const auto given = read.text("platform", 500);
    const auto platform = given.empty() ? "" : normalise_platform(given);
    EnableRequest request{read_ids(read), platform.value_or(""), read.text("reason", max_reason)};
    if (!platform) read.reject("platform", "one platform's name");
    if (request.ids.empty()) read.reject("ids", "a list of quarantines' ids");
    return request;
  });
}

Result<VoidRequest> parse_void_request(std::string_view body) {
  return read_body(body, {"ids", "job", "commit", "token", "since", "reason", "dry_run"}, [&](ObjectReader& read) {
    VoidRequest request{
        .since = read.time("since"), .reason = read.text("reason", max_reason), .dry_run = read.flag("dry_run")};
    if (const auto* ids = read.find("ids")) {
      if (!ids->is_array() || ids->empty() || !std::ranges::all_of(*ids, &nlohmann::json::is_number_integer))
        read.reject("ids", "a list of runs' ids");
      if (!read.error()) ids->get_to(request.ids);
    }
    // An unset variable must not widen the choice.
    for (const auto* name : {"job", "commit"}) {
      if (read.find(name) != nullptr && trim(read.text(name, 500)).empty()) read.reject(name, "a name, or left out");
    }
    if (read.find("job") != nullptr) request.job = trim(read.text("job", 500));
    const Parameters named{{"commit", read.text("commit", 500)}};
    ParameterReader read_commit{named};
    request.commit = read_commit.commit("commit");
    if (read_commit.error()) read.refuse(read_commit.error()->detail);
    if (const auto token = read.positive_integer("token")) request.token = TokenId{*token};
    const bool describes = request.job || !request.commit.empty() || request.token;
    if (request.ids.empty() ? !describes : describes || request.since)
      read.refuse("Name the runs either by 'ids', or by any of 'job', 'commit' and 'token', which 'since' may narrow");
    return request;
  });
}

Result<ScrubRequest> parse_scrub_request(std::string_view body) {
  return read_body(trim(body).empty() ? "{}" : body, {"texts", "reason"}, [&](ObjectReader& read) {
    ScrubRequest request{.reason = read.text("reason", max_reason)};
    const auto* texts = read.find("texts");
    if (texts == nullptr) return request;
    // A shorter one would damage other text, for good.
    const auto is_fit = [](const nlohmann::json& text) {
      return text.is_string() && trim(text.get_ref<const std::string&>()).size() >= 6 &&
             text.get_ref<const std::string&>().size() <= 10'000;
    };
    if (!texts->is_array() || texts->size() > 100 || !std::ranges::all_of(*texts, is_fit))
      read.reject("texts", "a list of up to 100 secrets, each of 6 to 10,000 bytes");
    if (!read.error()) texts->get_to(request.texts);
    return request;
  });
}

Result<WaiveRequest> parse_waive_request(std::string_view body) {
  return read_body(body, {"pr", "branch", "test_id", "reason"}, [&](ObjectReader& read) {
    WaiveRequest request{.change = {.branch = read.text("branch", 500), .pr = read.positive_integer("pr")},
                         .reason = std::string{trim(read.text("reason", max_reason))}};
    if (const auto test = read.positive_integer("test_id")) request.test = TestId{*test};
    if (request.change.pr.has_value() != request.change.branch.empty())
      read.refuse("Name the change by one of 'pr' and 'branch'");
    if (request.reason.empty()) read.reject("reason", "a few words on why the flake may merge");
    redact_known_shapes(request.reason);
    return request;
  });
}

Result<TestId> parse_merge_request(std::string_view body) {
  return read_body(body, {"into"}, [&](ObjectReader& read) {
    const auto successor = read.positive_integer("into");
    if (!successor) read.reject("into", "the id of the test under its new name");
    return TestId{successor.value_or(0)};
  });
}

Result<Token> parse_token_request(std::string_view body) {
  return read_body(body, {"name", "project", "role"}, [&](ObjectReader& read) {
    const auto role = from_name<Role>(read.text("role", 100));
    Token token{.name = std::string{trim(read.text("name", 100))},
                .project = read.text("project", 100),
                .role = role.value_or(Role::read)};
    if (token.name.empty() || std::ranges::any_of(token.name, is_control))
      read.reject("name", "a few words for who holds the token");
    if (!role) read.reject("role", "one of " + join(names_of(Role{}), ", "));
    // An unset variable must not widen a token.
    if (token.project.empty() && read.find("project") != nullptr)
      read.reject("project", R"(a project's name, or "*" for all)");
    if (token.project == "*") token.project.clear();
    return token;
  });
}

}  // namespace deflake::wire
