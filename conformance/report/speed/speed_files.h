#pragma once

#include <filesystem>

#include "conformance/report/run_header.h"
#include "conformance/report/speed/speed_report.h"

// bench.json, and the chart in report.html. Every failure is an InputError that names the file.
namespace opcert {

inline constexpr const char* kSpeedFile = "bench.json";

// By its contents, since a baseline may be kept under any name.
bool is_speed_report(const std::filesystem::path& file);
SpeedReport read_speed_report(const std::filesystem::path& file);

// Call before timing. Refuses a folder with another port's certificate, or in which a file that opcert did
// not write would be replaced.
void prepare_speed_folder(const std::filesystem::path& folder, const TimedPort& port);

// The chart joins the folder's certificate, or gets a page of its own.
void write_speed_report(const std::filesystem::path& folder, const SpeedReport& report);

// A new certificate's page, with the chart if the folder has timings of that very port.
std::string with_stored_chart(std::string page, const std::filesystem::path& folder, const RunHeader& header);

}  // namespace opcert
