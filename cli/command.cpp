#include "cli/command.hpp"

#include <cctype>

#include <CLI/CLI.hpp>

#include "client/terminal.hpp"
#include "util/regex.hpp"

namespace deflake::cli {
namespace {

std::string variable_for(std::string flag) {
  for (auto& c : flag) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return "DEFLAKE_" + flag;
}

struct OptionAdder {
  CLI::App& app;
  const std::string& names;
  const std::string& help;

  template <class T>
  CLI::Option* operator()(T* target) const {
    return app.add_option(names, *target, help);
  }
  CLI::Option* operator()(const Command::Setter& set) const { return app.add_option_function(names, set, help); }
  CLI::Option* operator()(std::optional<std::string>* target) const {
    return (*this)(Command::Setter{[target](const std::string& value) { *target = value; }});
  }
  CLI::Option* operator()(std::optional<std::int64_t>* target) const {
    return app
        .add_option_function<std::int64_t>(
            names, [target](std::int64_t value) { *target = value; }, help)
        ->check(CLI::NonNegativeNumber.description(""));
  }
};

}  // namespace

Flag& Flag::required(bool is) { return option_->required(is), *this; }
Flag& Flag::type(const std::string& name) { return option_->type_name(name), *this; }
Flag& Flag::group(const std::string& heading) { return option_->group(heading), *this; }
Flag& Flag::shows_default(const std::string& value) { return option_->default_str(value), *this; }
Flag& Flag::between(std::int64_t low, std::int64_t high) {
  return option_->check(CLI::Range(low, high).description("")), *this;
}
Flag& Flag::between_reals(double low, double high) {
  return option_->check(CLI::Range(low, high).description("")), *this;
}
Flag& Flag::repeatable(char delimiter) { return option_->allow_extra_args(false)->delimiter(delimiter), *this; }

Command::Command(CLI::App& app, Work& chosen, const Words& after_dashes)
    : app_{app}, chosen_{chosen}, after_dashes_{after_dashes} {
  // CLI11 would read the variables of every command, and one that another cannot take would fail this one.
  app.preparse_callback([settings = settings_](std::size_t /*arguments*/) {
    for (auto* setting : *settings) setting->envname(variable_for(setting->get_lnames().front()));
  });
}

Command Command::subcommand(const std::string& name, const std::string& help, const std::string& footer) {
  return {*app_.add_subcommand(name, help)->footer(footer), chosen_, after_dashes_};
}

Command Command::family(const std::string& name, const std::string& help) {
  return {*app_.add_subcommand(name, help)->require_subcommand(1), chosen_, after_dashes_};
}

Command Command::hidden(const std::string& name) {
  return {*app_.add_subcommand(name)->group("")->allow_extras(), chosen_, after_dashes_};
}

void Command::does(Work work) {
  app_.callback([&chosen = chosen_, its_work = std::move(work)] { chosen = its_work; });
}

Flag Command::option(const std::string& names, const Target& target, const std::string& help) {
  return Flag{std::visit(OptionAdder{app_, names, help}, target)};
}

Flag Command::setting(const std::string& name, const Target& target, const std::string& help) {
  return Flag{settings_->emplace_back(std::visit(OptionAdder{app_, name, help}, target))};
}

Flag Command::flag(const std::string& name, bool& target, const std::string& help) {
  return Flag{app_.add_flag(name, target, help)};
}

Flag Command::flag(const std::string& name, const Setter& set, const std::string& help) {
  return Flag{app_.add_flag_function(
      name, [set](std::int64_t on) { set(on > 0 ? "true" : "false"); }, help)};
}

int run_command_line(int argc, char** argv, void (*add_commands)(Command& program)) {
  CLI::App app{"deflake finds flaky tests and quarantines them.", "deflake"};
  app.set_version_flag("--version", "deflake " DEFLAKE_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(46);
  app.footer("`deflake COMMAND --help` shows a command's flags. A test command goes last, after --.");
  Work work = [&app]() -> Result<int> {
    fmt::print(stderr, "{}", app.help());
    return bad_usage;
  };
  auto** const end = argv + argc;
  auto** const dashes = std::find(argv, end, std::string_view{"--"});
  const Words after_dashes{dashes == end ? end : dashes + 1, end};
  Command program{app, work, after_dashes};
  add_commands(program);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ExtrasError& error) {
    std::string message = error.what();
    RE2::GlobalReplace(&message, R"((://[^\s:]*:)\S*(@)|(password=)[^\s&]*)", R"(\1\3…\2)");
    const bool has_tests = !app.got_subcommand("serve") && !app.got_subcommand("copy") && !app.got_subcommand("backup");
    fmt::print(stderr, "{}\n{}\n", message,
               has_tests ? "A test command goes after --, as in: deflake run -- pytest -x" : "--help shows the flags");
    return bad_usage;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? success : bad_usage;
  }
  const auto result = work();
  if (result) return *result;
  client::say_error(result.error().detail);
  return result.error().code == Errc::malformed ? bad_usage : failure;
}

}  // namespace deflake::cli
