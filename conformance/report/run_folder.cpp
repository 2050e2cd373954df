#include "conformance/report/run_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>

#include "conformance/report/formats.h"
#include "conformance/report/owned_files.h"
#include "conformance/report/speed/speed_files.h"
#include "reference/values/errors.h"
#include "reference/values/files.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHeaderFile = "run.json";
constexpr const char* kRecordsFile = "cases.jsonl";
// report.json is what says that a run has finished, so it goes first and comes last.
constexpr std::array kReportFiles{"report.json", "report.html", "junit.xml", "summary.md"};
constexpr uint64_t kMaxHeaderBytes = uint64_t{1} << 26;

}  // namespace

bool holds_a_run(const fs::path& folder) { return is_written_by_opcert(folder / kHeaderFile); }

RunHeader read_header(const fs::path& folder) {
  const fs::path path = folder / kHeaderFile;
  const std::string text = read_file(path, kMaxHeaderBytes);
  try {
    return header_from(parse_own_json(text));
  } catch (const std::exception& error) {
    raise<InputError>("{}: it is not the header of a run: {}", path.string(), error.what());
  }
}

RecordReader::RecordReader(const fs::path& folder)
    : path_(folder / kRecordsFile), file_(path_, std::ios::binary) {
  if (!file_)
    raise<InputError>("{}: cannot read it: {}", path_.string(), std::generic_category().message(errno));
}

std::optional<CaseRecord> RecordReader::next() {
  std::string line;
  if (!std::getline(file_, line)) return std::nullopt;
  ++lines_read_;
  try {
    if (file_.eof()) throw InputError("it has no end");
    CaseRecord record = record_from(parse_own_json(line));
    bytes_read_ += line.size() + 1;
    return record;
  } catch (const std::exception& error) {
    raise<InputError>("{}: line {} is damaged: {}", path_.string(), lines_read_, error.what());
  }
}

RunFolder::RunFolder(fs::path folder) : folder_(std::move(folder)) {
  make_output_folder(folder_);
  check_ownership();
  records_ = open((folder_ / kRecordsFile).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (records_ < 0) refuse_records();
  // A file system without locks gives another error, and is trusted.
  if (flock(records_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(records_);
    raise<InputError>("{}: another run is writing there; give each its own --out", folder_.string());
  }
}

RunFolder::~RunFolder() { close(records_); }

void RunFolder::check_ownership() const {
  for (const char* name : {kHeaderFile, kRecordsFile})
    check_replaceable(folder_ / name, holds_a_run(folder_));
  for (const char* name : kReportFiles) check_replaceable(folder_ / name);
}

void RunFolder::refuse_records() const {
  raise<InputError>("{}: cannot write it: {}", (folder_ / kRecordsFile).string(),
                    std::generic_category().message(errno));
}

void RunFolder::remove_reports() const {
  for (const char* name : kReportFiles) {
    std::error_code error;
    if (is_written_by_opcert(folder_ / name)) fs::remove(folder_ / name, error);
    if (error) raise<InputError>("{}: cannot remove it: {}", (folder_ / name).string(), error.message());
  }
}

void RunFolder::keep_records(uint64_t bytes) const {
  if (lseek(records_, 0, SEEK_END) > static_cast<off_t>(bytes) &&
      ftruncate(records_, static_cast<off_t>(bytes)) != 0)
    refuse_records();
}

// In this order, so that no moment has a new header over old records.
void RunFolder::start(const RunHeader& header) {
  remove_reports();
  keep_records(0);
  write_header(header);
}

void RunFolder::write_header(const RunHeader& header) const {
  Json run = json_of(header);
  run["cells"] = Json::array();
  for (const CellKey& cell : header.cells) run["cells"].push_back(json_of(cell));
  replace_file(folder_ / kHeaderFile, json_text(run));
}

std::optional<uint64_t> RunFolder::resume(Summary& summary) {
  remove_reports();
  // It may have gained a machine.
  write_header(summary.header());
  const Shard shard(summary.header().shard);
  RecordReader reader(folder_);
  std::optional<uint64_t> last;
  uint64_t whole_bytes = 0;
  try {
    while (const auto record = reader.next()) {
      if ((last && record->index <= *last) || record->index % shard.count() != shard.first()) break;
      summary.add(*record);
      last = record->index;
      whole_bytes = reader.bytes_read();
    }
  } catch (const InputError&) {
    // The run was cut off inside this line. Its case runs again, and so do any after it.
    whole_bytes = reader.bytes_read();
  }
  keep_records(whole_bytes);
  return last;
}

void RunFolder::append(const CaseRecord& record) {
  const std::string line = json_text(json_of(record));
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t count = write(records_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) refuse_records();
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void RunFolder::finish(const Summary& summary) const {
  // A network file system may report a full disk only now.
  if (fdatasync(records_) != 0 && errno != EINVAL) refuse_records();
  const Json report = report_json(summary);
  try {
    replace_file(folder_ / "summary.md", summary_markdown(summary));
    replace_file(folder_ / "junit.xml", junit_xml(summary));
    replace_file(folder_ / "report.html",
                 with_stored_chart(report_html(summary, report), folder_, summary.header()));
    replace_file(folder_ / "report.json", json_text(report, 1));
  } catch (const InputError&) {
    remove_reports();
    throw;
  }
}

}  // namespace opcert
