#include "reports/read.hpp"

#include "model/text.hpp"
#include "reports/builder.hpp"
#include "reports/encoding.hpp"
#include "reports/junit.hpp"
#include "reports/native.hpp"

namespace deflake::reports {

Result<Report> read_upload(std::string body, const ReadOptions& options) {
  const auto digest = digest_of(body);
  auto text = to_utf8(std::move(body));
  Builder builder{options};
  if (trim(text).empty()) {
    builder.refuse(Errc::malformed, "it is empty. With curl, send the report as --data-binary @FILE");
  } else if (trim(text).starts_with('<')) {
    const auto document = XmlDocument::parse(std::move(text), options.limits);
    if (!document) return fail(document.error());
    read_junit(**document, builder);
  } else {
    read_native(text, builder);
  }
  auto report = builder.finish();
  if (report) report->digest = digest;
  return report;
}

}  // namespace deflake::reports
