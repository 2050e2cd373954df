#include "conformance/report/run_json.h"

#include "reference/values/errors.h"

namespace opcert {
namespace {

std::string text_at(const Json& object, const char* key) { return object.value(key, std::string()); }

std::optional<ErrorMap> error_map_in(const Json& object) {
  if (!object.contains("error_map")) return std::nullopt;
  const Json& map = object.at("error_map");
  return ErrorMap{map.at("where"), map.at("shape"), map.at("rows")};
}

// What has to be the same for two runs to give the same verdicts.
Json identity_of(const RunHeader& header) {
  Json json = json_of(header);
  for (const char* key :
       {"started", "machines", "shard", "replay_command", "profile_source", "profile_summary"})
    json.erase(key);
  json["port"].erase("launcher");
  // The same file may lie elsewhere on another machine.
  if (!header.port_sha256.empty()) json["port"].erase("given");
  if (!header.model.empty()) json["model"].erase("given");
  if (!header.preload.empty()) json["preload"].erase("given");
  // So that a header in memory equals itself on the disk.
  return Json::parse(json_text(json));
}

std::string mismatch_within(const Json& a, const Json& b, const std::string& path) {
  if (a == b) return "";
  if (!a.is_object() || !b.is_object()) {
    const auto shown = [](const Json& value) {
      return value.is_null() ? "absent" : fmt::format("{:.70}", value.dump());
    };
    return fmt::format("{} is {} in one and {} in the other", path, shown(a), shown(b));
  }
  for (const Json* side : {&a, &b}) {
    for (const auto& [key, value] : side->items()) {
      std::string found = mismatch_within(a.value(key, Json()), b.value(key, Json()),
                                          path.empty() ? key : fmt::format("{}.{}", path, key));
      if (!found.empty()) return found;
    }
  }
  return "";
}

}  // namespace

Verdict verdict_named(const std::string& name) {
  for (size_t i = 0; i < kVerdictCount; ++i) {
    if (format_as(static_cast<Verdict>(i)) == name) return static_cast<Verdict>(i);
  }
  raise<InputError>("there is no verdict '{}'", name);
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json parse_own_json(std::string_view text) {
  static constexpr int kMaxDepth = 32;
  return Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMaxDepth) raise<InputError>("it nests more than {} deep", kMaxDepth);
    return true;
  });
}

void set_worst(Json& object, const WorstError& worst) {
  if (worst.ulps > 0)
    object["worst_error"] = {{"ulps", worst.ulps}, {"share_of_bound", worst.share_of_bound}};
}

WorstError worst_in(const Json& object) {
  const auto worst = object.find("worst_error");
  return worst == object.end() ? WorstError{} : WorstError{worst->at("ulps"), worst->at("share_of_bound")};
}

Json json_of(const CellKey& cell) {
  return {{"domain", cell.domain}, {"op", cell.op}, {"version", cell.version}, {"type", cell.type}};
}

CellKey cell_from(const Json& json) {
  return {json.at("domain"), json.at("op"), json.at("version"), json.at("type")};
}

Json json_of(const ErrorMap& map) { return {{"where", map.where}, {"shape", map.shape}, {"rows", map.rows}}; }

Json json_of(const Reproducer& reproducer) {
  Json json{{"text", reproducer.text},
            {"message", reproducer.message},
            {"rule", reproducer.rule},
            {"recurred", reproducer.recurred}};
  set_if_any(json, "folder", reproducer.folder);
  if (reproducer.error_map) json["error_map"] = json_of(*reproducer.error_map);
  return json;
}

Json json_of(const CaseRecord& record) {
  const Outcome& outcome = record.outcome;
  Json json{{"id", record.id},
            {"op", record.op},
            {"verdict", format_as(outcome.verdict)},
            {"index", record.index},
            {"domain", record.domain}};
  if (record.opset != 0) json["opset"] = record.opset;
  if (record.version != 0) json["version"] = record.version;
  set_if_any(json, "type", record.type);
  set_if_any(json, "subject", record.subject);
  set_if_any(json, "same_nodes", record.same_nodes);
  json["valid"] = outcome.valid;
  set_if_any(json, "cause", outcome.cause);
  set_if_any(json, "message", outcome.message);
  set_if_any(json, "rule", outcome.rule);
  set_if_any(json, "waived_for", record.waived_for);
  set_worst(json, outcome.worst);
  set_if_any(json, "attributes", record.attributes);
  set_if_any(json, "printed", outcome.printed);
  if (outcome.error_map) json["error_map"] = json_of(*outcome.error_map);
  if (record.reproducer) json["reproducer"] = json_of(*record.reproducer);
  return json;
}

CaseRecord record_from(const Json& json) {
  CaseRecord record{.id = json.at("id"),
                    .index = json.at("index"),
                    .domain = json.at("domain"),
                    .op = json.at("op"),
                    .opset = json.value("opset", int64_t{0}),
                    .version = json.value("version", int64_t{0}),
                    .type = text_at(json, "type"),
                    .subject = text_at(json, "subject"),
                    .same_nodes = json.value("same_nodes", std::vector<std::string>()),
                    .outcome = {.verdict = verdict_named(json.at("verdict")),
                                .valid = json.at("valid"),
                                .cause = text_at(json, "cause"),
                                .message = text_at(json, "message"),
                                .rule = text_at(json, "rule"),
                                .worst = worst_in(json),
                                .printed = text_at(json, "printed"),
                                .error_map = error_map_in(json)},
                    .waived_for = text_at(json, "waived_for"),
                    .attributes = json.value("attributes", std::map<std::string, std::string>())};
  if (const auto small = json.find("reproducer"); small != json.end()) {
    record.reproducer = {text_at(*small, "folder"), small->at("text"),     small->at("message"),
                         small->at("rule"),         small->at("recurred"), error_map_in(*small)};
  }
  return record;
}

Json json_of(const RunHeader& header) {
  Json json{{"format_version", kReportFormatVersion},
            {"opcert_version", header.opcert_version},
            {"onnx_version", header.onnx_version},
            {"command", header.command},
            {"started", header.started},
            {"machines", header.machines},
            {"port",
             {{"given", header.port},
              {"name", header.port_name},
              {"version", header.port_version},
              {"options", header.port_options}}},
            {"profile", Json::parse(header.profile_json)},
            {"profile_summary", header.profile_summary},
            {"profile_source", header.profile_source},
            {"accuracy", header.accuracy},
            {"strict", header.strict},
            {"replay_command", header.replay_command}};
  set_if_any(json["port"], "sha256", header.port_sha256);
  set_if_any(json["port"], "launcher", header.launcher);
  set_if_any(json, "level", header.level);
  // As a string, because many JSON readers round a 64-bit number.
  set_if_any(json, "seed", header.seed);
  set_if_any(json, "shard", header.shard);
  if (!header.model.empty()) json["model"] = {{"given", header.model}, {"sha256", header.model_sha256}};
  if (!header.preload.empty())
    json["preload"] = {
        {"given", header.preload}, {"sha256", header.preload_sha256}, {"not_run", header.not_run}};
  json["selection"] = header.selection;
  for (const std::string& claim : header.claims) json["claims"].push_back(Json::parse(claim));
  for (const Waiver& waiver : header.waivers) {
    json["waivers"].push_back({{"cases", waiver.cases}, {"reason", waiver.reason}});
    set_if_any(json["waivers"].back(), "cause", waiver.cause);
  }
  set_if_any(json, "cases_sha256", header.cases_sha256);
  set_if_any(json, "left_out", header.left_out);
  return json;
}

RunHeader header_from(const Json& json) {
  if (json.at("format_version") != kReportFormatVersion)
    raise<InputError>("this opcert reads format version {}, not {}", kReportFormatVersion,
                      json.at("format_version").dump());
  const Json& port = json.at("port");
  const Json model = json.value("model", Json::object());
  const Json preload = json.value("preload", Json::object());
  RunHeader header{.opcert_version = json.at("opcert_version"),
                   .onnx_version = json.at("onnx_version"),
                   .command = json.at("command"),
                   .started = text_at(json, "started"),
                   .machines = json.value("machines", std::set<std::string>()),
                   .port = port.at("given"),
                   .port_name = port.at("name"),
                   .port_version = port.at("version"),
                   .port_sha256 = text_at(port, "sha256"),
                   .port_options = port.at("options"),
                   .launcher = text_at(port, "launcher"),
                   .profile_json = json.at("profile").dump(),
                   .profile_summary = text_at(json, "profile_summary"),
                   .profile_source = json.at("profile_source"),
                   .accuracy = json.at("accuracy"),
                   .strict = json.at("strict"),
                   .level = text_at(json, "level"),
                   .seed = text_at(json, "seed"),
                   .shard = text_at(json, "shard"),
                   .model = text_at(model, "given"),
                   .model_sha256 = text_at(model, "sha256"),
                   .preload = text_at(preload, "given"),
                   .preload_sha256 = text_at(preload, "sha256"),
                   .not_run = preload.value("not_run", std::map<std::string, std::string>()),
                   .selection = json.value("selection", std::map<std::string, std::string>()),
                   .cases_sha256 = text_at(json, "cases_sha256"),
                   .left_out = json.value("left_out", std::map<std::string, int64_t>()),
                   .replay_command = json.at("replay_command")};
  for (const Json& waiver : json.value("waivers", Json::array()))
    header.waivers.push_back({waiver.at("cases"), waiver.at("reason"), text_at(waiver, "cause")});
  for (const Json& claim : json.value("claims", Json::array())) header.claims.push_back(claim.dump());
  for (const Json& cell : json.at("cells")) header.cells.push_back(cell_from(cell));
  return header;
}

std::string first_mismatch(const RunHeader& a, const RunHeader& b) {
  return mismatch_within(identity_of(a), identity_of(b), "");
}

}  // namespace opcert
