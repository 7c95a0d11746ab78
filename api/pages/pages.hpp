#pragma once

#include "api/routes.hpp"

namespace deflake::api::pages {

// The routes for people. They are no part of the API's promise, but for their addresses.
std::vector<Route> routes();

// Makes a page of a problem where a browser has asked for one.
Response for_reader(Response response, const Request& request);

// project.cpp
Response show_projects(const Context& context);
Response show_project(const Context& context);
Response show_test(const Context& context);

// lists.cpp
Response show_disabled(const Context& context);
Response show_quarantine(const Context& context);
Response show_decisions(const Context& context);
Response show_incidents(const Context& context);
Response show_integrations(const Context& context);

// runs.cpp
Response show_runs(const Context& context);
Response show_run(const Context& context);
Response show_commit(const Context& context);
Response show_pull_request(const Context& context);
Response show_comparison(const Context& context);

// forms.cpp
Response show_sign_in(const Context& context);
Response submit_sign_in(const Context& context);
Response submit_sign_out(const Context& context);
Response submit_disable(const Context& context);
Response submit_enable(const Context& context);
Response submit_held(const Context& context);
Response submit_merge(const Context& context);
Response show_undo(const Context& context);
Response submit_void(const Context& context);
Response submit_waiver(const Context& context);
Response submit_unmerge(const Context& context);
Response submit_scrub(const Context& context);
Response submit_delete(const Context& context);

Response see_other(const std::string& address);

}  // namespace deflake::api::pages
