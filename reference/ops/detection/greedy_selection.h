#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reference/accuracy/expected.h"
#include "reference/ops/detection/box_overlap.h"

namespace opcert {

// Non-maximum suppression of one list of scored boxes. Scores may tie and an overlap may lie within a
// rounding error of the threshold, so there are many right selections.
struct GreedySelection {
  using Picks = std::vector<int64_t>;

  // What each kind of wrong selection breaks.
  struct Rules {
    const Rule* count;
    const Rule* score;
    const Rule* overlap;
    const Rule* omission;
  };

  std::span<const Real> scores;
  int64_t limit;
  // Flushing makes the scores below this size tie.
  Real flushed_below;
  // Whether a box's score is high enough, and whether two boxes overlap too much.
  std::function<Excess(int64_t)> qualifies;
  std::function<Excess(int64_t, int64_t)> overlaps;
  // As the output spells a box, with the noun: "row [0, 1, 5]".
  std::function<std::string(int64_t)> box_text;
  Rules rules;

  Picks select() const;
  // Replays a port's picks, which are in range. Their order is the caller's to judge.
  std::optional<Objection> inspect(const Picks& picks) const;
};

inline bool score_is_surely_above(Real a, Real b, Real flushed_below) {
  return a > b && std::max(std::fabs(a), std::fabs(b)) >= flushed_below;
}

}  // namespace opcert
