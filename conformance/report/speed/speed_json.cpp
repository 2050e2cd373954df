#include "conformance/report/speed/speed_json.h"

#include "reference/values/errors.h"

namespace opcert {
namespace {

Json number_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json times_json(const Times& times) {
  return {{"median_ms", times.median_ms},
          {"lower_quartile_ms", times.lower_quartile_ms},
          {"upper_quartile_ms", times.upper_quartile_ms},
          {"runs", times.runs}};
}

std::optional<Times> times_in(const Json& json) {
  if (!json.contains("median_ms")) return std::nullopt;
  const Times times{json.at("median_ms"), json.at("lower_quartile_ms"), json.at("upper_quartile_ms"),
                    json.at("runs")};
  if (times.lower_quartile_ms <= 0 || times.median_ms < times.lower_quartile_ms ||
      times.upper_quartile_ms < times.median_ms)
    raise<InputError>("a median of {} ms does not lie between positive quartiles", times.median_ms);
  return times;
}

Json timing_json(const WorkloadTiming& workload, const PortTiming& timing, const std::string& label) {
  Json json{{"port", label}, {"verdict", format_as(timing.verdict)}};
  set_if_any(json, "message", timing.message);
  if (!timing.times) return json;
  json.update(times_json(*timing.times));
  json["fetch_ms"] = timing.fetch_ms;
  json["gb_per_s"] = static_cast<double>(workload.bytes) / timing.times->median_ms / 1e6;
  if (workload.flops > 0) json["gflop_per_s"] = workload.flops / timing.times->median_ms / 1e6;
  return json;
}

Json workload_json(const SpeedReport& report, const WorkloadTiming& workload) {
  const std::optional<size_t> peer = workload.fastest_peer();
  Json json{{"name", workload.name},
            {"op", workload.op},
            {"description", workload.description},
            {"speedup", number_or_null(workload.speedup())},
            {"fastest_peer", peer ? Json(report.label(*peer)) : Json()},
            {"bytes", workload.bytes},
            {"flops", workload.flops},
            {"copy", workload.copy ? times_json(*workload.copy) : Json()}};
  for (size_t i = 0; i < workload.ports.size(); ++i)
    json["results"].push_back(timing_json(workload, workload.ports[i], report.label(i)));
  return json;
}

WorkloadTiming workload_from(const Json& json) {
  WorkloadTiming workload{json.at("name"),  json.at("op"),    json.at("description"),
                          json.at("bytes"), json.at("flops"), times_in(json.at("copy"))};
  for (const Json& result : json.at("results")) {
    workload.ports.push_back({verdict_named(result.at("verdict")), result.value("message", ""),
                              times_in(result), result.value("fetch_ms", 0.0)});
  }
  return workload;
}

}  // namespace

Json json_of(const SpeedReport& report) {
  Json json{{"opcert_version", report.opcert_version},
            {"format_version", kSpeedFormatVersion},
            {"started", report.started},
            {"machine", report.machine},
            {"launcher", report.launcher},
            {"cores", report.cores},
            {"geometric_mean", number_or_null(report.geometric_mean())},
            {"ports", Json::array()},
            {"workloads", Json::array()}};
  for (const TimedPort& port : report.ports) {
    json["ports"].push_back({{"given", port.given},
                             {"name", port.name},
                             {"version", port.version},
                             {"sha256", port.sha256},
                             {"options", port.options}});
  }
  for (const WorkloadTiming& workload : report.workloads)
    json["workloads"].push_back(workload_json(report, workload));
  return json;
}

SpeedReport speed_report_from(const Json& json) {
  if (json.at("format_version") != kSpeedFormatVersion) {
    raise<InputError>("its format_version is {:.20}, and this opcert reads {}",
                      json.at("format_version").dump(), kSpeedFormatVersion);
  }
  SpeedReport report{json.at("opcert_version"), json.at("started"), json.at("machine"), json.at("launcher"),
                     json.at("cores")};
  for (const Json& port : json.at("ports"))
    report.ports.push_back(
        {port.at("given"), port.at("name"), port.at("version"), port.at("sha256"), port.at("options")});
  if (report.ports.empty()) raise<InputError>("it names no port");
  for (const Json& source : json.at("workloads")) {
    const WorkloadTiming& workload = report.workloads.emplace_back(workload_from(source));
    if (workload.ports.size() != report.ports.size())
      raise<InputError>("workload '{}' has not one result for each port", workload.name);
  }
  return report;
}

}  // namespace opcert
