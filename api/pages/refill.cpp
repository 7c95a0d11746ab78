#include "api/pages/refill.hpp"

#include "api/pages/templates.hpp"
#include "util/regex.hpp"

// Our pages escape every bracket and quote of other people's text, so patterns can find their tags.
namespace deflake::api::pages {
namespace {

std::string attribute(std::string_view tag, std::string_view name) {
  const auto start = tag.find(fmt::format(" {}=\"", name));
  if (start == tag.npos) return "";
  tag.remove_prefix(start + name.size() + 3);
  return std::string{tag.substr(0, tag.find('"'))};
}

template <class Change>
std::string with_each(std::string_view text, const RE2& pattern, Change change) {
  std::string result;
  while (const auto found = groups<1>(pattern, text)) {
    const auto match = found->front();
    result.append(text.data(), match.data()).append(change(match));
    text.remove_prefix(match.data() + match.size() - text.data());
  }
  return result.append(text);
}

class Typed {
 public:
  explicit Typed(const FormFields& sent) {
    for (const auto& [name, value] : sent) values_.emplace(name, html_escaped(value));
  }

  bool has(const std::string& name, const std::string& value) const {
    const auto [first, end] = values_.equal_range(name);
    return std::any_of(first, end, [&](const auto& entry) { return entry.second == value; });
  }
  std::string value_of(const std::string& name) const {
    return values_.contains(name) ? values_.find(name)->second : "";
  }

  bool is_of(std::string_view form) const {
    static const RE2 hidden{R"((<input type="hidden"[^>]*>))"};
    bool same = true;
    with_each(form, hidden, [&](std::string_view tag) {
      const auto name = attribute(tag, "name");
      same &= is_among(name, {"back", "once"}) || has(name, attribute(tag, "value"));
      return tag;
    });
    return same;
  }

  std::string put_into(std::string_view control) const {
    static const RE2 option{"(<option[^>]*>)"};
    const auto tag = control.substr(0, control.find('>'));
    const auto name = attribute(tag, "name");
    const auto type = attribute(tag, "type");
    if (name.empty() || is_among(type, {"hidden", "password"})) return std::string{control};
    if (tag.starts_with("<textarea")) return fmt::format("{}>{}</textarea>", tag, value_of(name));
    if (tag.starts_with("<select"))
      return with_each(control, option, [&](std::string_view one) { return marked(one, name, " selected"); });
    if (is_among(type, {"checkbox", "radio"})) return marked(control, name, " checked");
    const auto old = fmt::format(R"( value="{}")", attribute(tag, "value"));
    return fmt::format(R"({} value="{}">)", replace_all(tag, old, ""), value_of(name));
  }

 private:
  // A template puts the mark last.
  std::string marked(std::string_view tag, const std::string& name, std::string_view mark) const {
    tag.remove_suffix(1);
    if (tag.ends_with(mark)) tag.remove_suffix(mark.size());
    return fmt::format("{}{}>", tag, has(name, attribute(tag, "value")) ? mark : "");
  }

  std::multimap<std::string, std::string> values_;
};

}  // namespace

std::string refill(const std::string& page, const std::string& action, const FormFields& sent,
                   const std::string& mistake) {
  static const RE2 any_form{R"((?s)(<form [^>]*method="post".*?</form>))"};
  static const RE2 control{R"((?s)(<input [^>]*>|<textarea .*?</textarea>|<select .*?</select>))"};
  const Typed typed{sent};
  const auto alert = [&](std::string_view more) {
    return fmt::format(R"(<p class="note bad" role="alert" tabindex="-1" autofocus>{}{}</p>)", html_escaped(mistake),
                       more);
  };
  bool found = false;
  auto result = with_each(page, any_form, [&](std::string_view form) {
    const auto its_action = attribute(form, "action");
    if (found || its_action.substr(0, its_action.find('?')) != action || !typed.is_of(form)) return std::string{form};
    found = true;
    auto filled = with_each(form, control, [&](std::string_view one) { return typed.put_into(one); });
    return filled.insert(filled.find('>') + 1, alert(""));
  });
  if (found) return result;
  // Someone else has acted first, and the form is gone.
  const auto reason = typed.value_of("reason");
  constexpr std::string_view main = R"(<main id="main">)";
  return result.insert(result.find(main) + main.size(), alert(reason.empty() ? "" : ". You had written: " + reason));
}

}  // namespace deflake::api::pages
