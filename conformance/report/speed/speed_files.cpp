#include "conformance/report/speed/speed_files.h"

#include "conformance/report/owned_files.h"
#include "conformance/report/run_folder.h"
#include "conformance/report/speed/speed_html.h"
#include "conformance/report/speed/speed_json.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPageFile = "report.html";
constexpr uint64_t kMaxPageBytes = uint64_t{1} << 28;

bool is_of_port(const RunHeader& header, const TimedPort& port) {
  return header.port_name == port.name && header.port_version == port.version &&
         header.port_sha256 == port.sha256;
}

}  // namespace

bool is_speed_report(const fs::path& file) {
  try {
    return parse_own_json(read_file(file, kMaxSettingsBytes)).contains("workloads");
  } catch (const std::exception&) {
    return file.filename() == kSpeedFile;
  }
}

SpeedReport read_speed_report(const fs::path& file) {
  const std::string text = read_file(file, kMaxSettingsBytes);
  try {
    return speed_report_from(parse_own_json(text));
  } catch (const std::exception& error) {
    raise<InputError>("{}: it is not a result of opcert bench: {}", file.string(), error.what());
  }
}

void prepare_speed_folder(const fs::path& folder, const TimedPort& port) {
  make_output_folder(folder);
  for (const char* name : {kSpeedFile, kPageFile}) check_replaceable(folder / name);
  if (!holds_a_run(folder)) return;
  const RunHeader header = read_header(folder);
  if (!is_of_port(header, port)) {
    raise<InputError>("{}: it holds a run of another port or build ({} {}); choose another --out",
                      folder.string(), header.port_name, header.port_version);
  }
}

void write_speed_report(const fs::path& folder, const SpeedReport& report) {
  replace_file(folder / kSpeedFile, json_text(json_of(report), 1));
  const fs::path page = folder / kPageFile;
  if (!is_written_by_opcert(folder / "report.json") || !is_written_by_opcert(page)) {
    replace_file(page, speed_page(report));
  } else if (const auto certificate = with_chart(read_file(page, kMaxPageBytes), report)) {
    replace_file(page, *certificate);
  } else {
    raise<InputError>("{}: it has no place for the chart; the timings are in {}", page.string(), kSpeedFile);
  }
}

std::string with_stored_chart(std::string page, const fs::path& folder, const RunHeader& header) {
  if (!is_written_by_opcert(folder / kSpeedFile)) return page;
  try {
    const SpeedReport report = read_speed_report(folder / kSpeedFile);
    return is_of_port(header, report.ports[0]) ? with_chart(page, report).value_or(page) : page;
  } catch (const InputError&) {
    // Damaged timings must not cost a finished run its certificate.
    return page;
  }
}

}  // namespace opcert
