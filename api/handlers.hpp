#pragma once

#include "api/context.hpp"
#include "service/quarantine/disable_list.hpp"

namespace deflake::api {

// Each is in handlers/, in the file that is named above it.

// causes.cpp
Response get_recipe(const Context& context);
Response post_diagnosis(const Context& context);
Response post_trial(const Context& context);

// meta.cpp
Response get_health(const Context& context);
Response get_readiness(const Context& context);
Response get_metrics(const Context& context);
Response get_openapi(const Context& context);

// projects.cpp
Response get_projects(const Context& context);
Response get_settings(const Context& context);
Response change_settings(const Context& context);
Response post_token(const Context& context);
Response get_tokens(const Context& context);
Response delete_token(const Context& context);

// runs.cpp
Response post_run(const Context& context);
Response post_verdict(const Context& context);
Response get_runs(const Context& context);
Response get_run(const Context& context);
Response get_incidents(const Context& context);

// tests.cpp
Response get_flaky(const Context& context);
Response get_tests(const Context& context);
Response get_landmarks(const Context& context);
Response get_test(const Context& context);
Response post_merge(const Context& context);
Response get_owners(const Context& context);
Response put_owners(const Context& context);

// undo.cpp
Response delete_run(const Context& context);
Response post_void(const Context& context);
Response delete_merge(const Context& context);
Response post_scrub(const Context& context);
Response delete_project(const Context& context);
Response get_events(const Context& context);

// insights.cpp
Response get_overview(const Context& context);
Response get_ranking(const Context& context);
Response get_owner_summaries(const Context& context);
Response get_owner_report(const Context& context);
Response get_history(const Context& context);
Response get_comparison(const Context& context);
Response get_compared_tests(const Context& context);

// install.cpp
Response get_install_sh(const Context& context);
Response get_install_ps1(const Context& context);
Response get_client(const Context& context);

// runner_lists.cpp
Response get_formatted_list(const Context& context, const service::ListQuery& query, const std::string& format);
Response get_pytest_plugin(const Context& context);

// verdicts.cpp
Response get_commit(const Context& context);
Response get_pull_request(const Context& context);
Response post_waiver(const Context& context);

// trackers.cpp
Response post_import(const Context& context);
Response get_unstable_jobs(const Context& context);
Response get_disabled_jobs(const Context& context);
Response get_channels(const Context& context);
Response post_test_message(const Context& context);
Response post_webhook(const Context& context);

// quarantine.cpp
Response get_held(const Context& context);
Response approve_held(const Context& context);
Response reject_held(const Context& context);
Response get_disabled(const Context& context);
Response get_quarantine(const Context& context);
Response post_disabled(const Context& context);
Response delete_disabled(const Context& context);
Response enable_many(const Context& context);
Response get_decisions(const Context& context);

}  // namespace deflake::api
