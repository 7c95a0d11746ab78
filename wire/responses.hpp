#pragma once

#include "model/page.hpp"
#include "model/verdicts/verdict.hpp"
#include "wire/links.hpp"

// The JSON that the API answers with. api/openapi.json describes it.
namespace deflake::wire {

// responses.cpp lists the types.
template <class T>
std::string to_json(const T& value, const Links& links);

// The verdict of a run that was not stored.
std::string preview_json(const RunAnswer& answer);

std::string problem_json(int status, const std::string& title, const std::string& detail);

}  // namespace deflake::wire
