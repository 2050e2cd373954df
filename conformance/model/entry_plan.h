#pragma once

#include "conformance/cases/case.h"
#include "conformance/cases/plan.h"
#include "device/preload/preload.h"

// The cases that certify a port on the entries of a preload file.
namespace opcert {

inline constexpr std::string_view kEntryDomain = "vision";

// A valid entry, with its place in its operation's preload_list.
struct ListedEntry {
  npu::preload::Entry entry;
  size_t index = 0;

  // Of its first input, which is that of its cell.
  CellType type() const;
  // "Rescale entry 2: uint8[4,8] -> uint8[4,8], scale=2, bias=0"
  std::string text() const;
};

// The entries of a file that has no invalid one.
std::vector<ListedEntry> listed_entries(std::vector<npu::preload::Entry> valid);

// With the file, all that is needed to rebuild a case.
struct EntryCaseId {
  const ListedEntry* listed = nullptr;
  Theme theme = Theme::basic;
  uint64_t ordinal = 0;
  uint64_t seed = 0;

  // "vision.Rotate-entry2-uint8-basic-3-s1-g1"
  std::string text() const;
  // Throws InputError, naming the part that is wrong.
  static EntryCaseId parse(std::string_view text, const std::vector<ListedEntry>& entries);

  // Throws NoExpectation, before it allocates, if the operator does not run or a tensor is too large.
  Case make_case(const Profile& profile) const;
};

// A higher level has all the cases of a lower one, and every level reaches each choice that an entry leaves
// to run time. It refers to the entries, which must outlive it.
class EntryPlan {
 public:
  EntryPlan(const std::vector<ListedEntry>& entries, const Selection& selection, Level level, uint64_t seed);

  uint64_t size() const { return size_; }
  EntryCaseId operator[](uint64_t index) const;

 private:
  struct Planned {
    uint64_t first_index;
    const ListedEntry* listed;
    // The ordinals of basic cases that the entry must have.
    const std::set<uint64_t>* choices;
  };

  std::vector<EntryCaseId> cases_of(const Planned& planned) const;
  const std::set<uint64_t>& ordinals_of_choices(const ListedEntry& listed);

  Level level_;
  uint64_t seed_;
  std::map<npu::preload::Entry, std::set<uint64_t>> choices_by_miniature_;
  std::vector<Planned> planned_;
  uint64_t size_ = 0;
};

}  // namespace opcert
