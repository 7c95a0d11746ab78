#include "detectors/signature.hpp"

#include <re2/re2.h>

#include "model/digest.hpp"
#include "model/text.hpp"

namespace deflake::detectors {

std::string headline_of(std::string_view message, std::string_view trace) {
  return shorten(trim(trim(message).empty() ? trace : message), 2000);
}

Signature signature_of(std::string_view message, std::string_view trace) {
  static const RE2 temporary_path{R"((?:/var)?/tmp/[^\s'":,)]*)"};
  static const RE2 number{R"(\b0x[[:xdigit:]]+|\b[[:xdigit:]-]{12,}\b|-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"};
  static const RE2 space{R"(\s+)"};
  auto text = headline_of(message, trace);
  RE2::GlobalReplace(&text, temporary_path, "<tmp>");
  RE2::GlobalReplace(&text, number, "#");
  RE2::GlobalReplace(&text, space, " ");
  text = shorten(text, 400);
  return {static_cast<SignatureId>(digest_of(text).low), signature_version, text};
}

}  // namespace deflake::detectors
