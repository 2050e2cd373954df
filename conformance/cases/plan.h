#pragma once

#include "conformance/cases/selection.h"

namespace opcert {

enum class Level { quick, standard, thorough };

// The generated cases of a run, in order. A higher level has all the cases of a lower one.
class Plan {
 public:
  Plan(const std::vector<SelectedSchema>& schemas, Level level, uint64_t seed,
       const std::vector<CaseId>& chains = {});

  uint64_t size() const { return size_; }
  CaseId operator[](uint64_t index) const;
  // Differs between two plans that name different cases.
  std::string outline() const;

 private:
  struct Series {
    uint64_t first_index;
    CaseId id;
  };

  void add(const CaseId& first, uint64_t count);

  std::vector<Series> series_;
  uint64_t size_ = 0;
};

}  // namespace opcert
