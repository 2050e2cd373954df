#pragma once

#include "conformance/stored/stored_case.h"

// The small files that may lie beside a stored model.
namespace opcert {

// data.json, as ONNX's runner reads it, and config.txt, as onnx_test_runner does. The second wins.
Tolerances read_tolerances(const std::filesystem::path& folder);

// case.json, which marks a reproducer.
struct ReproducerNote {
  std::string shrunk_from;
  std::optional<Defect> defect;
};

inline constexpr std::string_view kReproducerNoteFile = "case.json";

std::optional<ReproducerNote> read_reproducer_note(const std::filesystem::path& folder);
void write_reproducer_note(const std::filesystem::path& folder, const ReproducerNote& note);

}  // namespace opcert
