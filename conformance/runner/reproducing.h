#pragma once

#include <filesystem>

#include "conformance/cases/claim.h"
#include "conformance/report/summary.h"
#include "conformance/runner/judge.h"

// Shrinking the cases that fail, and keeping them in failures/.
namespace opcert {

// A finding gets a few reproducers that differ in rule or type, however many of its cases fail.
bool deserves_reproducer(const CaseRecord& record, const Finding* finding);

struct Reproducing {
  PortClient& port;
  const Standard& standard;
  // Nothing is saved if it is empty.
  std::filesystem::path out;

  // It stays within the claim, if there is one.
  Reproducer generated(const CaseId& id, const Outcome& failure, const Claim* claim) const;
  // For a case from elsewhere, whose id may be any text.
  Reproducer given(Case test, const CaseRecord& record) const;
  // For a port that claims no other shapes, types or attributes, so that only the data may get simpler. The
  // id names the folder.
  Reproducer of_fixed_form(Case test, const CaseRecord& record) const;
};

// Whether a path from a file of records names one folder in failures/, and nothing beyond.
bool is_reproducer_folder(const std::filesystem::path& relative);

// Those of an earlier run would read as this one's.
void remove_reproducers(const std::filesystem::path& out);

}  // namespace opcert
