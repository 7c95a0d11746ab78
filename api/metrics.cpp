#include "api/metrics.hpp"

#include <fstream>

#include <unistd.h>

#include "service/database.hpp"
#include "service/projects/access.hpp"
#include "service/trackers/outbox.hpp"

namespace deflake::api {
namespace {

// Labels hold only routes and the names of projects and channels, none of which needs escaping.
class Exposition {
 public:
  void family(std::string_view name, std::string_view type, std::string_view help) {
    name_ = name;
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  template <class Number>
  void sample(std::string_view labels, Number value, std::string_view suffix = "") {
    text += labels.empty() ? fmt::format("{} {}\n", name_, value)
                           : fmt::format("{}{}{{{}}} {}\n", name_, suffix, labels, value);
  }

  void single(std::string_view name, std::string_view help, std::int64_t value) {
    family(name, name.ends_with("_total") ? "counter" : "gauge", help);
    sample("", value);
  }

  std::string text;

 private:
  std::string_view name_;
};

std::int64_t unix_seconds(TimePoint time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

void add_projects(Exposition& out, const std::vector<ProjectSummary>& projects) {
  const auto each = [&](std::string_view name, std::string_view help, auto value_of) {
    out.family(name, name.ends_with("_total") ? "counter" : "gauge", help);
    for (const auto& project : projects)
      out.sample(fmt::format(R"(project="{}")", project.name), std::invoke(value_of, project));
  };
  each("deflake_runs_total", "Runs stored.", &ProjectSummary::runs);
  each("deflake_disabled_entries", "Entries on the disable list.", &ProjectSummary::disabled);
  each("deflake_held_entries", "Entries that wait for approval.", &ProjectSummary::held);
  each("deflake_last_run_timestamp_seconds", "When the newest trusted run ran.",
       [](const ProjectSummary& project) { return unix_seconds(project.last_run.value_or(TimePoint{})); });
}

void add_channels(Exposition& out, const service::Service& service, TimePoint now) {
  std::map<std::string, ChannelStatus> channels;
  for (const auto& [project, name] : service.channels) {
    for (auto& status :
         service::list_channels(service, {.project = project, .now = now}).value_or(std::vector<ChannelStatus>{})) {
      if (status.channel.name == name)
        channels[fmt::format(R"(project="{}",channel="{}")", project, name)] = std::move(status);
    }
  }
  const auto each = [&](std::string_view name, std::string_view help, auto value_of) {
    out.family(name, "gauge", help);
    for (const auto& [labels, status] : channels) out.sample(labels, std::invoke(value_of, status));
  };
  each("deflake_channel_waiting_tasks", "Outgoing work that is not done.", &ChannelStatus::waiting);
  each("deflake_channel_lag_seconds", "How long the oldest of it has waited.",
       [](const ChannelStatus& s) { return s.lag.count() / 1000; });
  each("deflake_channel_failing", "1 while some of it waits after an error.",
       [](const ChannelStatus& s) { return s.is_failing() ? 1 : 0; });
  each("deflake_channel_last_error_timestamp_seconds", "When it last failed.",
       [](const ChannelStatus& s) { return unix_seconds(s.channel.last_error_time.value_or(TimePoint{})); });
  each("deflake_channel_last_success_timestamp_seconds", "When it last worked.",
       [](const ChannelStatus& s) { return unix_seconds(s.channel.last_success.value_or(TimePoint{})); });
}

void add_database(Exposition& out, const service::Service& service, TimePoint now) {
  Exposition part;
  try {
    const auto space = service.database.engine().space();
    part.single("deflake_database_bytes", "The size of the database.", space.used);
    if (space.free) part.single("deflake_disk_free_bytes", "Room left where the database is.", *space.free);
    add_channels(part, service, now);
    add_projects(part, service::list_projects(service, {.role = Role::read}));
  } catch (const service::DatabaseError&) {
    part.text.clear();
  }
  out.single("deflake_database_up", "1 while the database can be read.", part.text.empty() ? 0 : 1);
  out.text += part.text;
}

void add_memory(Exposition& out) {
  std::int64_t size = 0;
  std::int64_t resident = 0;
  if (!(std::ifstream{"/proc/self/statm"} >> size >> resident)) return;
  out.single("process_resident_memory_bytes", "Resident memory.", resident * sysconf(_SC_PAGESIZE));
}

}  // namespace

void Metrics::count_request(std::string_view method, std::string_view route, int status,
                            std::chrono::duration<double> took) {
  const std::scoped_lock lock{mutex_};
  auto& requests = requests_[{method, route}];
  ++requests.by_status[status];
  ++requests.count;
  requests.seconds += took.count();
  for (std::size_t index = 0; index < bounds.size(); ++index)
    requests.within[index] += took.count() <= bounds[index] ? 1 : 0;
}

std::string Metrics::text(const service::Service& service, TimePoint now) const {
  std::vector<std::pair<std::string, Requests>> labelled;
  {
    const std::scoped_lock lock{mutex_};
    for (const auto& [key, requests] : requests_)
      labelled.emplace_back(fmt::format(R"(method="{}",route="{}")", key.first, key.second), requests);
  }
  Exposition out;
  out.family("deflake_build_info", "gauge", "The version that is running.");
  out.sample("version=\"" DEFLAKE_VERSION "\"", 1);
  out.family("deflake_http_requests_total", "counter", "Requests answered.");
  for (const auto& [labels, requests] : labelled) {
    for (const auto& [status, count] : requests.by_status)
      out.sample(fmt::format(R"({},code="{}")", labels, status), count);
  }
  out.family("deflake_http_request_duration_seconds", "histogram", "From a request's headers to its answer.");
  for (const auto& [labels, requests] : labelled) {
    for (std::size_t index = 0; index < bounds.size(); ++index) {
      out.sample(fmt::format(R"({},le="{}")", labels, bounds[index]), requests.within[index], "_bucket");
    }
    out.sample(labels + R"(,le="+Inf")", requests.count, "_bucket");
    out.sample(labels, requests.seconds, "_sum");
    out.sample(labels, requests.count, "_count");
  }
  out.single("deflake_results_total", "Test results stored.", results);
  out.single("deflake_storage_errors_total", "Requests that the database or the disk failed.", storage_errors);
  out.single("deflake_connections", "Open connections.", connections);
  out.single("deflake_in_flight_bytes", "Bodies that are arriving or being read.", bytes_in_flight);
  out.single("deflake_leader", "1 on the server that runs the bot and retention.", leader);
  add_memory(out);
  add_database(out, service, now);
  return std::move(out.text);
}

}  // namespace deflake::api
