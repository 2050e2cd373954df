#pragma once

#include <filesystem>
#include <fstream>

#include "conformance/report/summary.h"

namespace opcert {

// The files of --out. Every failure to write is an InputError.
class ReportFiles {
 public:
  // Removes an earlier report.json first, so that an unfinished run never leaves one.
  ReportFiles(const std::filesystem::path& folder, const RunHeader& header);

  // The line is on its way to the disk when this returns.
  void append(const CaseRecord& record);
  void finish(const Summary& summary) const;

 private:
  std::filesystem::path folder_;
  std::ofstream cases_;
};

}  // namespace opcert
