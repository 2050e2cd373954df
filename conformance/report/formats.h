#pragma once

#include "conformance/report/run_json.h"
#include "conformance/report/summary.h"

// A finished run, for programs, for customers, and for CI.
namespace opcert {

Json report_json(const Summary& summary);
// `report` is the result of report_json().
std::string report_html(const Summary& summary, const Json& report);
std::string junit_xml(const Summary& summary);
std::string summary_markdown(const Summary& summary);

// As text in XML or HTML, between tags or in quotes. Control characters and invalid UTF-8 are spelled out.
std::string markup_text(std::string_view text);

}  // namespace opcert
