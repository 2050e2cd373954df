#pragma once

#include <nlohmann/json.hpp>

#include "conformance/report/run_header.h"

// The header and the records of a run, as run.json and cases.jsonl have them.
namespace opcert {

using Json = nlohmann::ordered_json;

inline constexpr int kReportFormatVersion = 1;

// With a newline. Text from a port or a model need not be UTF-8.
std::string json_text(const Json& json, int indent = -1);

// Refuses nesting deeper than any of these files has.
Json parse_own_json(std::string_view text);

inline void set_if_any(Json& object, const char* key, const auto& value) {
  if (!value.empty()) object[key] = value;
}
void set_worst(Json& object, const WorstError& worst);
WorstError worst_in(const Json& object);

Json json_of(const CellKey& cell);
Json json_of(const ErrorMap& map);
Json json_of(const Reproducer& reproducer);
Json json_of(const CaseRecord& record);
// Without its cells, of which a report says more.
Json json_of(const RunHeader& header);

// These throw nlohmann::json::exception or InputError.
Verdict verdict_named(const std::string& name);
CellKey cell_from(const Json& json);
CaseRecord record_from(const Json& json);
RunHeader header_from(const Json& json);

// The first point on which two headers are not of one run, whatever their shards and machines. Empty if none.
std::string first_mismatch(const RunHeader& a, const RunHeader& b);

}  // namespace opcert
