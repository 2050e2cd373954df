#pragma once

#include <filesystem>
#include <fstream>

#include "conformance/report/summary.h"

// The files of --out. Every failure to read or write them is an InputError that names the file.
namespace opcert {

// Finished or not.
bool holds_a_run(const std::filesystem::path& folder);

// Of run.json.
RunHeader read_header(const std::filesystem::path& folder);

// The lines of cases.jsonl, one at a time.
class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& folder);

  // Nothing at the end. Throws for a line that is torn or damaged.
  std::optional<CaseRecord> next();
  // Up to the end of the last line that next() returned.
  uint64_t bytes_read() const { return bytes_read_; }

 private:
  std::filesystem::path path_;
  std::ifstream file_;
  uint64_t lines_read_ = 0;
  uint64_t bytes_read_ = 0;
};

// A folder that a run is writing to. Its reports exist only once the run has finished.
class RunFolder {
 public:
  // Changes nothing yet. Refuses a folder that another run is using, or in which a file that opcert did not
  // write would be replaced.
  explicit RunFolder(std::filesystem::path folder);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  // Call one of these two. The second keeps the records that reached the disk whole, and adds them to
  // `summary`; it returns the index of the last.
  void start(const RunHeader& header);
  std::optional<uint64_t> resume(Summary& summary);

  // The line is on its way to the disk when this returns.
  void append(const CaseRecord& record);
  void finish(const Summary& summary) const;

 private:
  void check_ownership() const;
  void remove_reports() const;
  void write_header(const RunHeader& header) const;
  void keep_records(uint64_t bytes) const;
  [[noreturn]] void refuse_records() const;

  std::filesystem::path folder_;
  // Of cases.jsonl, which it locks.
  int records_ = -1;
};

}  // namespace opcert
