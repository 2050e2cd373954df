#pragma once

#include <functional>

#include "conformance/cases/case.h"

namespace opcert {

struct Trial {
  bool still_fails = false;
  // Beside the case's own size: what a crash or a hang costs, in trials of a small case.
  int64_t extra_cost = 0;
};

// In trials of a small case. It is counted and not timed, so that a result is the same on every machine.
inline constexpr int64_t kShrinkBudget = 6000;

// The simplest case found that still fails. It first gives the generator simpler answers, which keeps
// related inputs in step, and then cuts and simplifies the model itself. The reference vets every step.
Case shrink(const CaseId& id, GeneratedCase failing, const Profile& profile,
            const std::function<Trial(const Case&)>& attempt);

// The second stage alone, for a valid case from anywhere.
Case shrink(Case failing, const Profile& profile, const std::function<Trial(const Case&)>& attempt);

// The same, with edits of the elements alone.
Case shrink_values(Case failing, const Profile& profile, const std::function<Trial(const Case&)>& attempt);

// Tapes that differ from this one in one simpler answer, the boldest first.
std::vector<Tape> simpler_tapes(const Tape& tape);

}  // namespace opcert
