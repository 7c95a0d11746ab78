#pragma once

#include "model/causes/diagnosis.hpp"
#include "service/service.hpp"

namespace deflake::service {

// Stores and logs it, and answers with it as it is stored.
Result<Diagnosis> add_diagnosis(const Service& service, const Call& call, TestId test, Diagnosis diagnosis);

}  // namespace deflake::service
