#pragma once

#include "api/handlers.hpp"
#include "wire/json.hpp"

namespace deflake::api::pages {

using wire::Json;

// A page in the making. Its data comes from the API's own handlers, so the API has all that a page shows.
class View {
 public:
  // `section` is the tab that it belongs to.
  View(const Context& context, std::string_view section);

  // Puts the API's answer into `data[name]`, and returns whether all answers so far were good.
  bool fetch(const char* name, Handler handler, const Parameters& query);
  // The same, but a bad request is put in `data["mistake"]`, so that the page's form stays to be mended.
  bool fetch_or_note(const char* name, Handler handler, const Parameters& query);
  // Those of the page's own parameters, with `more`.
  Parameters query(std::initializer_list<std::string_view> names, Parameters more = {}) const;

  // Links to what `fetch` got from this path of the project's API, as JSON and as CSV.
  Json downloads(const std::string& path, Parameters query) const;
  // The choices of the filter `name`, with the page's own marked, and added if it is not among them.
  Json choices(const std::string& name, const Json& values) const;
  // Offers the project's platforms as `data["platform_choices"]`.
  void offer_platforms();
  // Gives `data[collection]` its "paging". With a `size`, its cursor is an offset, and so leads back too.
  void link_pages(const char* collection, std::int64_t size = 0, const std::string& cursor = "cursor");

  // The page, or the first answer that was not good.
  Response show(std::string_view page, const std::string& title, int status = 200);

  Json data;

 private:
  const Context& context_;
  std::optional<Response> refusal_;
  std::optional<int> status_;
};

// The filters that go with a person from page to page, and those of them that are set, as a query.
constexpr auto kept_filter_names = std::to_array<std::string_view>({"platform", "owner", "days"});
std::string kept_filters(const Context& context);

// Where a commit is given by the start of its hash, the way to the same page with all of it.
std::optional<Response> to_whole_hash(const Context& context);

// With the headers that keep other people's text harmless.
Response page_response(std::string_view page, const Json& data, const Request& request, int status);
// What the layout needs, outside any project.
Json frame_for(const Request& request);

// The request's own path and query, with some parameters changed. An empty value removes one.
std::string address_of(const Request& request, Parameters changes = {});

}  // namespace deflake::api::pages
