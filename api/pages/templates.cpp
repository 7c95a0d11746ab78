#include "api/pages/templates.hpp"

#include <deque>

#include <kainjow/mustache.hpp>

#include "api/pages/filters.hpp"
#include "util/embedded.hpp"

namespace deflake::api::pages {
namespace {

using Data = kainjow::mustache::data;

// Null and empty text are false, and numbers are text.
Data data_of(const wire::Json& json) {
  if (json.is_boolean() || json.is_null()) return {json == true};
  if (json.is_string()) return json.get_ref<const std::string&>().empty() ? Data{false} : Data{json.get<std::string>()};
  if (json.is_number()) return json.dump();
  Data data{json.is_array() ? Data::type::list : Data::type::object};
  for (const auto& item : json.items())
    json.is_array() ? data.push_back(data_of(item.value())) : data.set(item.key(), data_of(item.value()));
  return data;
}

// The library would parse a partial again for each use, so they are inserted beforehand.
std::string with_partials(std::string_view name, std::string_view page) {
  auto rest = trim(page_file(fmt::format("{}.html", name == "content" ? page : name)).value());
  std::string text;
  for (auto at = rest.find("{{>"); at != rest.npos; at = rest.find("{{>")) {
    const auto end = rest.find("}}", at);
    text.append(rest.substr(0, at)).append(with_partials(rest.substr(at + 3, end - at - 3), page));
    rest.remove_prefix(end + 2);
  }
  return text.append(rest);
}

class Scope final : public kainjow::mustache::basic_context<std::string> {
 public:
  Scope(const Data& root, std::string_view page, TimePoint now) : stack_{&root}, page_{page}, now_{now} {}

  void push(const Data* data) override { stack_.push_back(data); }
  void pop() override { stack_.pop_back(); }

  const Data* get(const std::string& tag) const override {
    const auto steps = split(tag, "|");
    const auto* value = find(steps.front());
    for (const auto filter : std::span{steps}.subspan(1)) {
      // A filter sees a list as its length.
      const auto text = value->is_string()  ? value->string_value()
                        : value->is_list()  ? std::to_string(value->list_value().size())
                        : value->is_false() ? ""
                                            : "true";
      const auto result = apply_filter(filter, text, now_);
      value = &made_.emplace_back(result.empty() ? Data{false} : Data{result});
    }
    return value;
  }

  const Data* get_partial(const std::string& /*name*/) const override { return nullptr; }  // See with_partials.

 private:
  const Data* find(std::string_view name) const {
    if (name == ".") return stack_.back();
    const auto parts = split(name, ".");
    const Data* value = nullptr;
    for (auto scope = stack_.rbegin(); value == nullptr && scope != stack_.rend(); ++scope)
      value = (*scope)->get(std::string{parts.front()});
    for (const auto part : std::span{parts}.subspan(1)) {
      if (value != nullptr && !value->is_false()) value = value->get(std::string{part});
    }
    if (value == nullptr) throw std::logic_error{fmt::format("the page {} has no value {}", page_, name)};
    return value;
  }

  std::vector<const Data*> stack_;
  std::string_view page_;
  TimePoint now_;
  mutable std::deque<Data> made_;
};

}  // namespace

std::optional<std::string_view> page_file(std::string_view name) {
  static const auto files = embedded_page_files();
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  return found == files.end() ? std::nullopt : std::optional{found->content};
}

std::string html_escaped(const std::string& text) { return kainjow::mustache::html_escape(text); }

std::string render(std::string_view name, const wire::Json& data, TimePoint now) {
  const auto root = data_of(data);
  Scope scope{root, name, now};
  thread_local std::map<std::string, kainjow::mustache::mustache, std::less<>> parsed;
  if (!parsed.contains(name)) parsed.emplace(name, with_partials("layout", name));
  auto& layout = parsed.find(name)->second;
  auto html = layout.render(scope);
  if (!layout.is_valid()) throw std::logic_error{fmt::format("the page {}: {}", name, layout.error_message())};
  return html;
}

}  // namespace deflake::api::pages
