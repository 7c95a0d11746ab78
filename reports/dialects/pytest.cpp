#include "reports/dialects/pytest.hpp"

#include "reports/dialects/dialect.hpp"
#include "reports/namesakes.hpp"

namespace deflake::reports {
namespace {

using Cases = std::vector<JunitCase*>;

bool passed(const JunitCase* entry) { return entry->last.outcome == Outcome::passed; }
bool failed_on_teardown(const JunitCase* entry) { return entry->last.message.starts_with("failed on teardown with "); }

// The elements of one name in one suite. pytest-rerunfailures writes a failed attempt that it went on to retry as an
// element without children, just like a pass. `has_reruns` says that the suite's counter shows this.
void fix_up_repeats(const Cases& group, bool has_reruns, JunitFile& file) {
  for (std::size_t index = 1; index < group.size(); ++index) {
    if (!failed_on_teardown(group[index])) continue;
    // One attempt that failed twice, or whose call looks passed though its teardown failed.
    if (passed(group[index - 1])) group[index - 1]->last.outcome = Outcome::failed;
    if (group[index - 1]->failure) {
      group[index]->role = CaseRole::absent;
    } else {
      group[index - 1]->role = CaseRole::count_only;
    }
  }
  const bool declared = file.out.options().repeat == std::ssize(group) && !has_reruns;
  if (declared || (!has_reruns && !group.back()->failed())) return;
  bool doubted = false;
  for (auto* entry : group) {
    if (entry == group.back() || !passed(entry)) continue;
    entry->role = CaseRole::count_only;
    if (has_reruns) entry->last.outcome = Outcome::failed;
    doubted = true;
  }
  if (!doubted) return;
  file.out.warn(fmt::format(
      "{} appears more than once, and pytest's XML writes a failed rerun just like a pass, so it is not flagged. "
      "Upload the console output of pytest -v, which shows each RERUN",
      quote(group.back()->last.name)));
}

void fix_up_all_repeats(JunitFile& file) {
  std::map<XmlNode, std::int64_t> uncounted;
  NameSet failed_names;
  XmlNode suite;
  std::int64_t* elements = nullptr;
  for (const auto& entry : file.cases) {
    if (entry.failed()) failed_names.insert(entry.last.name);
    if (elements == nullptr || entry.suite() != suite) {
      suite = entry.suite();
      elements = &uncounted.try_emplace(suite, -suite.attribute("tests").as_int(INT32_MAX)).first->second;
    }
    if (entry.role != CaseRole::absent) ++*elements;
  }
  const bool any_uncounted = std::ranges::any_of(uncounted, [](const auto& count) { return count.second > 0; });
  if (failed_names.empty() && !any_uncounted) return;

  std::map<std::pair<XmlNode, TestKey>, Cases> groups;
  for (auto& entry : file.cases) {
    if (entry.role != CaseRole::test || (!any_uncounted && !failed_names.contains(entry.last.name))) continue;
    groups[{entry.suite(), key_of(entry.last)}].push_back(&entry);
  }
  for (const auto& [key, group] : groups) {
    if (group.size() > 1) fix_up_repeats(group, uncounted[key.first] > 0, file);
  }
}

// The message as the console shows it, so that both formats give one signature.
std::string_view without_phase(std::string_view message) {
  const bool wrapped = consume(message, "failed on setup with \"") || consume(message, "failed on teardown with \"");
  if (wrapped && message.ends_with('"')) message.remove_suffix(1);
  return message;
}

// junit_family=xunit1 adds the file, which says where in the dotted classname the classes begin.
class NodeIds {
 public:
  // Empty without a file that fits. It lasts until the next call.
  std::string_view of(const Execution& test) {
    if (test.file != file_ || test.suite != suite_) {
      file_ = test.file;
      suite_ = test.suite;
      auto classes = suite_;
      const bool fits = !file_.empty() && consume(classes, dotted_module(file_));
      id_ = fits ? fmt::format("{}{}::", file_, replace_all(classes, ".", "::")) : "";
      prefix_ = id_.size();
    }
    id_.resize(prefix_);
    return prefix_ == 0 ? id_ : id_.append(test.name);
  }

 private:
  std::string_view file_;
  std::string_view suite_;
  std::string id_;
  std::size_t prefix_ = 0;
};

void identify(JunitCase& entry, NodeIds& node_ids, JunitFile& file) {
  auto& last = entry.last;
  last.message = without_phase(last.message);
  last.selector = entry.has_children ? entry.property("nodeid") : std::string_view{};
  if (last.selector.empty()) last.selector = file.text.keep(node_ids.of(last));
  if (last.file.empty()) last.file = last.selector.substr(0, last.selector.find("::"));

  const auto step = entry.has_children ? parse_integer(entry.property("repeat_step")) : std::nullopt;
  const auto declared = file.out.options().repeat;
  const auto repeat = step || declared ? split_repeat(last.name) : std::nullopt;
  if (!repeat || (step ? *step != repeat->index - 1 : declared != repeat->count)) return;
  last.name = file.text.keep(repeat->name);
  if (const auto selector = split_repeat(last.selector)) last.selector = file.text.keep(selector->name);
}

void fix_up_pytest(JunitFile& file) {
  file.out.report().abort_codes = pytest_abort_codes();
  for (auto& entry : file.cases) {
    const auto& last = entry.last;
    if (last.name.empty()) {
      entry.role = CaseRole::absent;
      file.out.problem("pytest was interrupted or lost a worker: a test began and has no name or result");
    } else if (last.message == "collection failure" || (last.suite == "pytest" && last.name == "internal")) {
      entry.role = CaseRole::problem;
    } else if (last.suite.empty() && entry.skip_message() == "collection skipped") {
      entry.role = CaseRole::count_only;
    }
  }
  fix_up_all_repeats(file);
  NodeIds node_ids;
  for (auto& entry : file.cases) identify(entry, node_ids, file);
}

bool is_pytest(XmlNode root, XmlNode suite) {
  return is_named(suite, "pytest") || is_named(root, "pytest tests") ||
         begins_with_attributes(suite, {"name", "errors", "failures", "skipped", "tests", "time", "timestamp"});
}

// Takes the digits from the end of `text`.
std::optional<std::int64_t> take_last_number(std::string_view& text) {
  const auto digits = text.substr(text.find_last_not_of("0123456789") + 1);
  text.remove_suffix(digits.size());
  return digits.starts_with('0') ? std::nullopt : parse_integer(digits);
}

}  // namespace

extern const JunitDialect pytest_dialect{
    {"pytest", Repeats::attempts_in_part, advice_to_split}, is_pytest, fix_up_pytest};

std::string dotted_module(std::string_view path) {
  if (path.ends_with(".py")) path.remove_suffix(3);
  std::string dotted{path};
  std::ranges::replace_if(
      dotted, [](char c) { return c == '/' || c == '\\'; }, '.');
  return dotted;
}

PytestName split_node_id(std::string_view node_id) {
  const auto address = node_id.substr(0, node_id.find('[', node_id.find("::")));  // Parameters may hold "::".
  const auto first = address.find("::");
  if (first == address.npos) return {node_id, {}, node_id};
  const auto last = std::max(first, address.rfind("::"));
  const auto file = address.substr(0, first);
  return {file, dotted_module(file) + replace_all(address.substr(first, last - first), "::", "."),
          node_id.substr(last + 2)};
}

std::optional<Repeat> split_repeat(std::string_view name) {
  if (!name.ends_with(']')) return std::nullopt;
  name.remove_suffix(1);
  const auto count = take_last_number(name);
  if (!count || !name.ends_with('-')) return std::nullopt;
  name.remove_suffix(1);
  const auto index = take_last_number(name);
  if (!index || *index > *count || *count < 2 || name.size() < 2) return std::nullopt;
  const auto rest = name.substr(0, name.size() - 1);
  if (name.ends_with('[')) return Repeat{std::string{rest}, *index, *count};
  if (name.ends_with('-') && contains(rest, "[")) return Repeat{std::string{rest} + "]", *index, *count};
  return std::nullopt;
}

}  // namespace deflake::reports
