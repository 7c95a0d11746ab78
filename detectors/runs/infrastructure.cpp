#include "detectors/runs/infrastructure.hpp"

#include "util/regex.hpp"

namespace deflake::detectors {
namespace {

using Compiled = std::vector<std::unique_ptr<RE2>>;

Compiled compile(std::span<const InfrastructurePattern> patterns) {
  Compiled compiled;
  for (const auto& entry : patterns) compiled.push_back(std::make_unique<RE2>(entry.pattern, RE2::Quiet));
  return compiled;
}

std::string first_match(std::span<const InfrastructurePattern> patterns, const Compiled& compiled,
                        std::string_view message, std::string_view trace) {
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    if (finds(*compiled[index], message) || finds(*compiled[index], trace)) return patterns[index].name;
  }
  return "";
}

}  // namespace

std::span<const InfrastructurePattern> default_infrastructure_patterns() {
  static const std::vector<InfrastructurePattern> patterns{
      {"disk full", R"((?i)no space left on device|\bENOSPC\b|disk quota exceeded|not enough space on the disk)"},
      {"lost GPU",
       R"((?i)GPU (?:is lost|has fallen off the bus|hang)|no (?:CUDA|HIP|ROCm)(?:-capable device is detected| GPUs are available))"
       R"(|uncorrectable (?:ECC|NVLink) error|devices?(?:\(s\))? (?:is/are|are) busy or unavailable)"
       R"(|failed to initialize NVML|CUDA driver initialization failed|found no NVIDIA driver|VK_ERROR_DEVICE_LOST)"},
      {"DNS",
       R"((?i)temporary failure in name resolution|name or service not known|could not resolve host|\bEAI_AGAIN\b)"
       R"(|getaddrinfo (?:ENOTFOUND|failed)|UnknownHostException|lookup \S+(?: on \S+)?: (?:no such host|server misbehaving))"
       R"(|nodename nor servname provided)"},
      {"out of memory",
       R"((?i)out of memory|cannot allocate memory|OutOfMemory(?:Error|Exception)|\bMemoryError\b|std::bad_alloc|OOMKilled)"},
  };
  return patterns;
}

InfrastructureMatcher::InfrastructureMatcher(const Settings& settings) : settings_{settings} {}
InfrastructureMatcher::~InfrastructureMatcher() = default;

std::string InfrastructureMatcher::match(std::string_view message, std::string_view trace) {
  static const auto defaults = compile(default_infrastructure_patterns());
  if (own_.empty()) own_ = compile(settings_.infrastructure_patterns);
  auto name = first_match(settings_.infrastructure_patterns, own_, message, trace);
  if (!name.empty() || !settings_.default_infrastructure_patterns) return name;
  return first_match(default_infrastructure_patterns(), defaults, message, trace);
}

bool is_excused_infrastructure(const std::string& name, const Settings& settings) {
  return std::ranges::any_of(settings.infrastructure_patterns,
                             [&](const auto& pattern) { return pattern.name == name && pattern.excuse; });
}

}  // namespace deflake::detectors
