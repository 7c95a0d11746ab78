#include "runners/editor.hpp"

namespace deflake::runners {

Editor::Editor(const Task& task)
    : launch{task.words},
      scratch_{task.scratch},
      first_{task.runner_word == unseen ? task.words.size() : task.runner_word + 1},
      launcher_words_{task.runner_word == unseen ? 0 : task.runner_word},
      behind_script_{task.runner_word == unseen},
      machine_{&task.machine} {
  // npm keeps the options that follow a script's name for itself.
  if (program_name(task.words.front()) != "npm") return;
  auto& words = launch.words;
  if (std::ranges::count(words, "--") == 0) words.emplace_back("--");
  first_ = std::max<std::size_t>(first_, std::ranges::find(words, "--") - words.begin() + 1);
}

Words Editor::take(std::initializer_list<std::string_view> options) {
  auto& words = launch.words;
  Words values;
  for (auto word = words.begin() + static_cast<std::ptrdiff_t>(first_); word != words.end() && *word != "--";) {
    const auto equals = word->find('=');
    if (!is_among(std::string_view{*word}.substr(0, equals), options)) {
      ++word;
      continue;
    }
    const bool apart = equals == std::string::npos && word + 1 != words.end();
    values.push_back(apart ? word[1] : word->substr(equals + 1));
    word = words.erase(word, word + (apart ? 2 : 1));
  }
  return values;
}

std::string Editor::value_of(std::initializer_list<std::string_view> options) const {
  const auto values = Editor{*this}.take(options);
  return values.empty() ? "" : values.back();
}

std::string Editor::variable(const std::string& name) const {
  auto value = machine_->variable(name);
  for (std::string_view word : std::span{launch.words}.first(launcher_words_)) {
    if (consume(word, name + "=")) value = word;
  }
  return value;
}

void Editor::replace_variable(const std::string& name, const std::string& value) {
  set(name, value);
  for (auto& word : std::span{launch.words}.first(launcher_words_)) {
    if (word.starts_with(name + "=")) word.replace(name.size() + 1, std::string::npos, value);
  }
}

void Editor::add(const Words& words) {
  auto& own = launch.words;
  own.insert(std::find(own.begin() + static_cast<std::ptrdiff_t>(first_), own.end(), "--"), words.begin(), words.end());
}

std::string Editor::write(const std::string& name, std::string_view content) {
  return plan.files.insert_or_assign(scratch_ + "/" + name, content).first->first;
}

std::string Editor::report_of_each_launch(const std::string& program, const std::string& name) {
  const auto folder = launch_folder();
  if (behind_script_)
    intercept(program, fmt::format(R"([ ! -e {0}/{1} ] || mv {0}/{1} {0}/$$-{1})", shell_word(folder), name));
  return folder + "/" + name;
}

// Ours takes itself off the PATH, and so finds the real one and is not seen by the tests.
void Editor::intercept(const std::string& program, std::string_view lines) {
  if (is_windows) return;
  const std::string entry = scratch_ + "/bin:";
  auto& script = plan.files[scratch_ + "/bin/" + program];
  if (script.empty()) {
    script = fmt::format(R"(#!/bin/sh
ours={}
while [ "${{PATH#*"$ours"}}" != "$PATH" ]; do PATH=${{PATH%%"$ours"*}}${{PATH#*"$ours"}}; done
exec {} "$@"
)",
                         shell_word(entry), program);
  }
  script.insert(script.rfind("\nexec "), fmt::format("\n{}", lines));
  set("PATH", entry + variable("PATH"));
}

void Editor::add_after_subcommand(const std::string& program, const std::string& subcommand, const std::string& words) {
  intercept(program, fmt::format(R"(added=
for word; do
  shift && set -- "$@" "$word"
  [ "$added$word" != {} ] || {{ added=1 && set -- "$@" {}; }}
done)",
                                 subcommand, words));
}

void Editor::drop(std::initializer_list<std::string_view> flags) {
  auto& words = launch.words;
  const auto own = words.begin() + static_cast<std::ptrdiff_t>(first_);
  words.erase(std::remove_if(own, words.end(), [&](const auto& word) { return is_among(word, flags); }), words.end());
}

Words Editor::take_arguments(bool (*takes_value)(std::string_view option)) {
  auto& words = launch.words;
  Words arguments;
  for (auto index = first_; index < words.size();) {
    if (words[index].starts_with('-')) {
      index += takes_value(words[index]) ? 2 : 1;
    } else {
      arguments.push_back(words[index]);
      words.erase(words.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  return arguments;
}

Plan Editor::finish() {
  plan.launches = {std::move(launch)};
  return std::move(plan);
}

std::function<void(std::string_view, Account&)> problem_at(std::vector<std::string_view> signs) {
  return [signs = std::move(signs)](std::string_view line, Account& account) {
    if (account.problems.empty() && std::ranges::any_of(signs, [&](auto sign) { return contains(line, sign); }))
      account.problems.push_back(fmt::format("The runner said: {}", shorten(trim(line), 300)));
  };
}

}  // namespace deflake::runners
