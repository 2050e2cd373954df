#pragma once

#include "conformance/report/run_json.h"
#include "conformance/report/speed/speed_report.h"

namespace opcert {

inline constexpr int kSpeedFormatVersion = 1;

Json json_of(const SpeedReport& report);
// Throws nlohmann::json::exception or InputError.
SpeedReport speed_report_from(const Json& json);

}  // namespace opcert
