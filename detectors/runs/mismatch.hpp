#pragma once

#include <string_view>

#include "model/runs/mismatch.hpp"

namespace deflake::detectors {

// Reads the messages of torch.testing, numpy.testing, pytest.approx, unittest's assertAlmostEqual and EXPECT_NEAR.
std::optional<Mismatch> mismatch_in(std::string_view text);

// Why `now` is out of all proportion to the `worst` seen before, or nullopt if it is not.
std::optional<std::string> out_of_proportion(const std::optional<Mismatch>& now, const std::optional<Mismatch>& worst,
                                             double factor);

Tolerance tolerance_for(const Mismatch& worst);

}  // namespace deflake::detectors
