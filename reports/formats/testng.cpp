#include "reports/builder.hpp"
#include "reports/formats/shared/durations.hpp"
#include "reports/formats/shared/xml.hpp"
#include "reports/namesakes.hpp"
#include "util/regex.hpp"

namespace deflake::reports {
namespace {

std::string parameters_of(XmlNode method) {
  std::vector<std::string> values;
  for (const auto parameter : method.child("params").children("param")) {
    values.emplace_back(trim(text_of(parameter.child("value"))));
  }
  return join(values, ", ");
}

// An object without a toString() prints a hash, which differs in every run.
std::string without_hashes(std::string text) {
  static const RE2 hash{R"(([\w;$\]])@[0-9a-f]{1,8}\b($|[,\]) }]))"};
  RE2::GlobalReplace(&text, hash, "\\1\\2");
  return text;
}

void read_method(XmlNode method, std::string_view variant, Builder& out) {
  const auto status = attribute(method, "status");
  const auto suite = attribute(method.parent(), "name");
  const auto method_name = trim(attribute(method, "name"));
  const auto exception = method.child("exception");
  const auto message = join_present({attribute(exception, "class"), trim(text_of(exception.child("message")))}, ": ");
  const bool retried = method.attribute("retried").as_bool();
  const bool failed = retried || !is_among(status, {"PASS", "SKIP"});
  out.report().explains_exit_code |= failed && !retried;
  if (method.attribute("is-config").as_bool() || method_name.empty()) {
    if (failed) out.problem(fmt::format("The configuration method {} failed", quote(method_name)), message);
    return;
  }
  const auto parameters = parameters_of(method);
  const auto name = parameters.empty() ? std::string{method_name}
                                       : fmt::format("{}[{}]", method_name, shorten(without_hashes(parameters), 1000));
  const auto selector = fmt::format("{}#{}", suite, method_name);
  const auto trace = text_of(exception.child("full-stacktrace"));
  // With their hashes, the signature and the parameters tell apart the rows and instances that share a name.
  out.add({.suite = suite,
           .name = name,
           .variant = variant,
           .selector = selector,
           .message = message,
           .trace = trace,
           .duration_ms = to_milliseconds(method.attribute("duration-ms").as_double(-1000) / 1000),
           .source = out.next_source(source_of(parameters) ^ source_of(attribute(method, "signature"))),
           .outcome = failed             ? Outcome::failed
                      : status == "PASS" ? Outcome::passed
                                         : Outcome::skipped});
}

// A <test> runs its classes with its own parameters, such as a browser, unless a tool merely made it up.
std::string_view variant_of(XmlNode test) {
  static const RE2 made_up{R"((?i)^(?:default|surefire|gradle|command line|ant)?[ _]?test$)"};
  const auto name = attribute(test, "name");
  return finds(made_up, name) ? std::string_view{} : name;
}

void read_testng(XmlNode root, Builder& out) {
  for (const auto suite : root.children("suite")) {
    for (const auto test : suite.children("test")) {
      const auto variant = variant_of(test);
      for (const auto test_class : test.children("class")) {
        for (const auto method : test_class.children("test-method")) read_method(method, variant, out);
      }
    }
  }
}

}  // namespace

extern const Format testng_format{
    .name = "testng",
    .dialect = {"TestNG", Repeats::attempts_in_part, "Give data provider values and factory instances a toString()"},
    .xml = {{"testng-results"}, read_each_root<read_testng>}};

}  // namespace deflake::reports
