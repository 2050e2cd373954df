#pragma once

#include "conformance/report/speed/speed_report.h"

namespace opcert {

// A page with nothing but the timings.
std::string speed_page(const SpeedReport& report);

// Fills the place that a certificate's page keeps for them. Nothing if `page` has no such place.
std::optional<std::string> with_chart(std::string page, const SpeedReport& report);

}  // namespace opcert
