#include "service/runs/upload.hpp"

#include "detectors/trunk/job_claims.hpp"
#include "detectors/trunk/order.hpp"
#include "model/runs/run_parameters.hpp"
#include "reports/builder.hpp"
#include "reports/read.hpp"

namespace deflake::service {
namespace {

storage::Delivery delivery_of(const Report& report, const Parameters& parameters, const std::string& idempotency_key,
                              const Actor& actor) {
  auto content = report.digest;
  for (const auto& [name, value] : parameters) content = digest_of(content.bytes(), fmt::format("{}={}", name, value));
  // Untrusted uploads have keys of their own, or one could keep a trusted run from counting by sending it first.
  const auto key = idempotency_key.empty() ? "content " + content.bytes() : "header " + idempotency_key;
  return {digest_of(actor.trusted ? "trusted" : "untrusted", key), content};
}

}  // namespace

Result<ReadUpload> read_upload(const Service& service, const Call& call, Upload upload) {
  auto& parameters = upload.parameters;
  std::erase_if(parameters, [](const auto& parameter) { return trim(parameter.second).empty(); });
  upload.reading.repeat = ParameterReader{parameters}.integer("repeat", 1);
  auto report = reports::read_upload(std::move(upload.body), upload.reading);
  if (!report) return fail(report.error());
  parameters.merge(report->parameters);
  auto run = parse_run(parameters, call.now, service.forge_of(call.project).issue_key());
  if (!run) return fail(run.error());
  if (auto warning = detectors::rein_in_time(*run)) report->warnings.push_back(std::move(*warning));
  for (auto& warning : report->vetting.warnings) reports::add_note(report->warnings, std::move(warning));
  run->by = call.actor;
  if (auto warning = upload.job ? detectors::hold_to_claims(*run, *upload.job) : std::nullopt)
    report->warnings.push_back(std::move(*warning));
  run->counts = report->counts;
  run->unnamed_failures = report->unnamed_failures;
  run->producer = report->producer;
  for (const auto& execution : report->executions) run->duration_ms += std::max(execution.duration_ms, 0);
  const auto delivery = delivery_of(*report, parameters, upload.idempotency_key, run->by);
  auto texts = detectors::read_failure_texts(*report);
  return ReadUpload{std::move(*report), std::move(*run), delivery, std::move(texts)};
}

}  // namespace deflake::service
