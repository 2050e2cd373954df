#include "reference/ops/detection/greedy_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace opcert {
namespace {

std::optional<Objection> inspect_picks(const GreedySelection& list, std::span<const int64_t> picks) {
  if (std::ssize(picks) > list.limit) {
    return Objection{fmt::format("{} like {}", picks.size(), list.box_text(picks[0])),
                     fmt::format("at most {}", list.limit), list.rules.count};
  }
  for (size_t k = 0; k < picks.size(); ++k) {
    const auto pick = [&] { return list.box_text(picks[k]); };
    if (!list.qualifies(picks[k]).possibly) return Objection{pick(), "its absence", list.rules.score};
    for (const int64_t earlier : picks.first(k)) {
      if (earlier == picks[k]) return Objection{pick() + " twice", "it once", list.rules.count};
      if (list.overlaps(earlier, picks[k]).surely)
        return Objection{pick() + " beside " + list.box_text(earlier), "one of them at most",
                         list.rules.overlap};
    }
  }
  return std::nullopt;
}

// A box may be left out for its score, for a pick that came first and overlaps it, or because the limit was
// reached before its turn.
std::optional<Objection> inspect_omissions(const GreedySelection& list, std::span<const int64_t> picks) {
  for (int64_t box = 0; box < std::ssize(list.scores); ++box) {
    const auto may_come_first = [&](int64_t pick) {
      return !score_is_surely_above(list.scores[box], list.scores[pick], list.flushed_below);
    };
    const auto accounts_for_it = [&](int64_t pick) {
      return pick == box || (may_come_first(pick) && list.overlaps(pick, box).possibly);
    };
    const bool too_late = std::ssize(picks) == list.limit && std::ranges::all_of(picks, may_come_first);
    if (too_late || !list.qualifies(box).surely || std::ranges::any_of(picks, accounts_for_it)) continue;
    return Objection{"no " + list.box_text(box),
                     fmt::format("that one, whose score is {}", static_cast<float>(list.scores[box])),
                     list.rules.omission};
  }
  return std::nullopt;
}

}  // namespace

GreedySelection::Picks GreedySelection::select() const {
  Picks ranking(scores.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, std::greater<>(), [&](int64_t box) { return scores[box]; });
  Picks picks;
  for (const int64_t box : ranking) {
    if (std::ssize(picks) == limit || !qualifies(box).truly) break;
    if (std::ranges::none_of(picks, [&](int64_t pick) { return overlaps(pick, box).truly; }))
      picks.push_back(box);
  }
  return picks;
}

std::optional<Objection> GreedySelection::inspect(const Picks& picks) const {
  if (auto objection = inspect_picks(*this, picks)) return objection;
  return inspect_omissions(*this, picks);
}

}  // namespace opcert
