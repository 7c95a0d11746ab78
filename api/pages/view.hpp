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
  // Those of the page's own parameters, with `more`.
  Parameters query(std::initializer_list<std::string_view> names, Parameters more = {}) const;

  // Links to what `fetch` got from this path of the project's API, as JSON and as CSV.
  Json downloads(const std::string& path, Parameters query) const;
  // The choices of the filter `name`, with the page's own marked, and added if it is not among them.
  Json choices(const std::string& name, const Json& values) const;
  // Offers the project's platforms as `data["platform_choices"]`.
  void offer_platforms();
  // Sets `data["more"]` to the page that follows a collection.
  void link_next(const char* collection);

  // The page, or the first answer that was not good.
  Response show(std::string_view page, const std::string& title, int status = 200);

  Json data;

 private:
  const Context& context_;
  std::optional<Response> refusal_;
};

// With the headers that keep other people's text harmless.
Response page_response(std::string_view page, const Json& data, const Request& request, int status);
// What the layout needs, outside any project.
Json frame_for(const Request& request);

// The request's own path and query, with some parameters changed. An empty value removes one.
std::string address_of(const Request& request, Parameters changes = {});

}  // namespace deflake::api::pages
