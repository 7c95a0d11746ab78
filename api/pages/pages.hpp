#pragma once

#include "api/routes.hpp"

namespace deflake::api::pages {

// The routes for people. They are no part of the API's promise, but for their addresses.
std::vector<Route> routes();

// Makes a page of a problem where a browser has asked for one.
Response for_reader(Response response, const Request& request);

// Answers a form once, however often it is sent. A mistake shows the form's page again, with what was typed.
Response take_form(const Route& route, const Context& context);

// project.cpp
Response show_projects(const Context& context);
Response show_project(const Context& context);
Response show_owners(const Context& context);

// tests.cpp
Response show_search(const Context& context);
Response show_test(const Context& context);

// lists.cpp
Response show_disabled(const Context& context);
Response show_quarantine(const Context& context);
Response show_decisions(const Context& context);
Response show_incidents(const Context& context);

// runs.cpp
Response show_runs(const Context& context);
Response show_run(const Context& context);
Response show_commit(const Context& context);
Response show_pull_request(const Context& context);

// compare.cpp
Response show_comparison(const Context& context);

// access.cpp
Response show_sign_in(const Context& context);
Response submit_sign_in(const Context& context);
Response submit_sign_out(const Context& context);
Response show_tokens(const Context& context);
Response submit_token(const Context& context);
Response submit_revocation(const Context& context);

// settings.cpp
Response show_settings(const Context& context);
Response submit_setting(const Context& context);
Response show_integrations(const Context& context);
Response submit_test_message(const Context& context);

// forms.cpp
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
