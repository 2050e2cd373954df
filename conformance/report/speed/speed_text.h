#pragma once

#include "conformance/report/speed/speed_report.h"

// Timings as people read them. Foreign text in the results is not yet printable, except in the last three.
namespace opcert {

// Three digits: "0.405", "125".
std::string figure_text(double number);

// "1.24 ±2%", or what stands in place of a figure.
std::string timing_text(const PortTiming& timing);

// "opcert device 0.1.0 (device, threads=1)"
std::string port_text(const TimedPort& port);

// Why a figure is missing or in doubt, a line each.
std::vector<std::string> speed_notes(const SpeedReport& report);

// "12 workloads timed, 1 not; 2.1x as fast in the geometric mean of 11"
std::string speed_totals(const SpeedReport& report);

// The terminal gets these in order, and a row as each workload ends. `name_width` fits every name.
std::string speed_heading(const SpeedReport& report, size_t name_width);
std::string speed_row(const SpeedReport& report, const WorkloadTiming& workload, size_t name_width);
std::string speed_ending(const SpeedReport& report);

}  // namespace opcert
