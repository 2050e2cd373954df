#include <fmt/ranges.h>

#include <algorithm>

#include "conformance/cli/session.h"
#include "conformance/report/changes.h"
#include "conformance/report/run_folder.h"
#include "conformance/report/run_json.h"
#include "conformance/report/terminal.h"
#include "conformance/runner/reproducing.h"
#include "conformance/stored/reproducer.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

// One finished shard, and how far it has been read.
struct Part {
  explicit Part(fs::path given)
      : folder(std::move(given)),
        records_left(read_report(folder).case_count),
        header(read_header(folder)),
        shard(header.shard),
        reader(folder) {}

  void advance() {
    const std::optional<uint64_t> before = next ? std::optional(next->index) : std::nullopt;
    next = reader.next();
    const bool fits =
        next ? records_left-- > 0 && next->index % shard.count() == shard.first() && next->index > before
             : records_left == 0;
    if (!fits)
      raise<InputError>("{}: cases.jsonl is not the list of cases that report.json counts", folder.string());
  }

  fs::path folder;
  int64_t records_left;
  RunHeader header;
  Shard shard;
  RecordReader reader;
  std::optional<CaseRecord> next;
};

void check_one_whole_run(const std::vector<Part>& parts) {
  const Part& first = parts[0];
  std::map<uint64_t, const Part*> by_number;
  for (const Part& part : parts) {
    const std::string both = fmt::format("{} and {}", first.folder.string(), part.folder.string());
    if (part.header.shard.empty())
      raise<InputError>("{}: it is a whole run, not a shard", part.folder.string());
    if (part.shard.count() != first.shard.count())
      raise<InputError>("{} are shards {} and {}, of different divisions", both, first.header.shard,
                        part.header.shard);
    if (const std::string mismatch = first_mismatch(first.header, part.header); !mismatch.empty())
      raise<InputError>("{} are not of one run: {}", both, mismatch);
    if (const auto [known, is_new] = by_number.emplace(part.shard.first(), &part); !is_new)
      raise<InputError>("{} and {} are both shard {}", known->second->folder.string(), part.folder.string(),
                        part.header.shard);
  }
  constexpr size_t kMostNamed = 20;
  std::vector<uint64_t> missing;
  for (uint64_t i = 0; i < first.shard.count() && missing.size() < kMostNamed; ++i) {
    if (!by_number.contains(i)) missing.push_back(i + 1);
  }
  if (!missing.empty()) {
    raise<InputError>("{} of {} shards are missing: {}{}", first.shard.count() - parts.size(),
                      first.shard.count(), fmt::join(missing, ", "),
                      missing.size() == kMostNamed ? ", ..." : "");
  }
}

RunHeader whole_header(const std::vector<Part>& parts) {
  RunHeader header =
      std::ranges::min_element(parts, {}, [](const Part& part) { return part.shard.first(); })->header;
  header.shard.clear();
  for (const Part& part : parts) {
    header.machines.insert(part.header.machines.begin(), part.header.machines.end());
    header.started = std::min(header.started, part.header.started);
  }
  return header;
}

std::vector<Part> open_parts(const std::vector<fs::path>& folders) {
  std::vector<Part> parts(folders.begin(), folders.end());
  check_one_whole_run(parts);
  for (Part& part : parts) part.advance();
  return parts;
}

// In the order of the whole run, which is what makes the report that of one run.
void for_each_record(std::vector<Part> parts,
                     const std::function<void(CaseRecord&, const fs::path&)>& visit) {
  const auto later = [](const Part* a, const Part* b) { return a->next->index > b->next->index; };
  std::vector<Part*> waiting;
  for (Part& part : parts) {
    if (part.next) waiting.push_back(&part);
  }
  for (std::ranges::make_heap(waiting, later); !waiting.empty();) {
    std::ranges::pop_heap(waiting, later);
    Part& part = *waiting.back();
    visit(*part.next, part.folder);
    part.advance();
    part.next ? static_cast<void>(std::ranges::push_heap(waiting, later)) : waiting.pop_back();
  }
}

}  // namespace

int merge_command(const Options& options) {
  std::vector<Part> parts = open_parts(options.folders);
  Summary summary(whole_header(parts));
  std::optional<RunFolder> out;
  if (!options.out.empty()) {
    std::error_code absent;
    for (const Part& part : parts) {
      if (fs::equivalent(part.folder, options.out, absent))
        raise<InputError>("{}: it is one of the shards; choose another --out", options.out.string());
    }
    out.emplace(options.out).start(summary.header());
    remove_reproducers(options.out);
  }
  for_each_record(std::move(parts), [&](CaseRecord& record, const fs::path& shard_folder) {
    // Each shard has shrunk its own first failures. One run would have shrunk only the very first.
    if (!deserves_reproducer(record, summary.finding_like(record))) record.reproducer.reset();
    if (record.reproducer && !record.reproducer->folder.empty()) {
      std::string& folder = record.reproducer->folder;
      if (!is_reproducer_folder(folder))
        raise<InputError>("{}: '{}' is not in failures/", shard_folder.string(), folder);
      // The files may have been left behind; the text of the case is in the record.
      if (!out || !copy_reproducer(shard_folder / folder, options.out / folder)) folder.clear();
    }
    if (out) out->append(record);
    summary.add(record);
  });
  if (out) out->finish(summary);
  fmt::print("{}{}", header_text(summary.header()), summary_text(summary, options.out));
  return exit_status(summary);
}

}  // namespace opcert
