#include "conformance/bench/contest.h"

#include <algorithm>

#include "conformance/bench/plain_copy.h"
#include "conformance/settings/profile_file.h"

namespace opcert {
namespace {

// One more comes first, to warm up.
constexpr size_t kRounds = 7;

// The workload, with the expectation for one profile at a time.
class Referee {
 public:
  Referee(const Workload& workload, Job job, const Standard& of_the_port)
      : workload_(workload), job_(std::move(job)), of_the_port_(of_the_port) {
    expect_under(of_the_port.profile);
  }

  const Job& job() const { return job_; }

  // A peer that declares nothing may be as accurate as the port has to be. That spares the reference a second
  // run, and judges where the cautious default could not.
  Outcome outcome_of(const Execution& execution, const Standard& standard) {
    if (&standard != &of_the_port_ && profile_json(standard.profile) == profile_json({})) {
      Outcome outcome = outcome_under(execution, of_the_port_);
      if (outcome.verdict == Verdict::pass) return outcome;
    }
    return outcome_under(execution, standard);
  }

 private:
  Outcome outcome_under(const Execution& execution, const Standard& standard) {
    if (execution.ending == Execution::Ending::delivered) expect_under(standard.profile);
    return judge(job_.test, execution, standard);
  }

  void expect_under(const Profile& profile) {
    if (profile_text_ == profile_json(profile)) return;
    add_expectation(job_, workload_, profile);
    profile_text_ = profile_json(profile);
  }

  const Workload& workload_;
  Job job_;
  const Standard& of_the_port_;
  std::string profile_text_;
};

// One port's part in the contest.
struct Entry {
  Execution first;
  Outcome outcome;
  std::vector<int64_t> runs;
  std::vector<int64_t> fetches;

  bool is_right() const {
    return outcome.valid && (outcome.verdict == Verdict::pass || outcome.verdict == Verdict::advisory);
  }
};

bool same_values(const Values& a, const Values& b) {
  return std::ranges::equal(a, b, [](const Value& x, const Value& y) {
    return x.kind == y.kind && x.tensor == y.tensor && same_values(x.items, y.items);
  });
}

bool repeats(const Execution& last, const Execution& first) {
  return last.ending == first.ending && last.fault == first.fault && same_values(last.outputs, first.outputs);
}

// The first run of a turn finds the caches filled by another port.
void keep_turn(std::vector<int64_t>& kept, const std::vector<int64_t>& turn) {
  kept.insert(kept.end(), turn.begin() + (turn.size() > 1 ? 1 : 0), turn.end());
}

// Returns the times of the copy.
std::vector<int64_t> take_turns(std::span<const Contestant> contestants, std::vector<Entry>& entries,
                                int64_t bytes, const ContestRules& rules) {
  const std::chrono::nanoseconds turn(static_cast<int64_t>(rules.seconds * 1e9 / kRounds));
  PlainCopy copy(rules.times_a_copy ? bytes : 0);
  std::vector<int64_t> copies;
  for (size_t round = 0; round <= kRounds; ++round) {
    for (size_t place = 0; place < entries.size(); ++place) {
      // No port is always the first.
      const size_t i = (place + round) % entries.size();
      if (!entries[i].is_right()) continue;
      const wire::Timed timed = contestants[i].port.time(turn);
      if (round == 0 || timed.run_nanoseconds.empty()) continue;
      keep_turn(entries[i].runs, timed.run_nanoseconds);
      entries[i].fetches.push_back(timed.fetch_nanoseconds);
    }
    if (rules.times_a_copy && round > 0) keep_turn(copies, copy.time(turn / 4));
  }
  return copies;
}

PortTiming finished_timing(const Contestant& contestant, Entry& entry, Referee& referee) {
  const std::optional<Execution> last = contestant.port.finish();
  if (entry.is_right() && last && !repeats(*last, entry.first)) {
    entry.outcome = referee.outcome_of(*last, contestant.standard);
    if (!entry.is_right()) entry.outcome.message += "; it was right on its first run";
  }
  PortTiming timing{entry.outcome.verdict, entry.outcome.message};
  if (entry.is_right() && !entry.runs.empty()) {
    timing.times = Times::of(entry.runs);
    timing.fetch_ms = Times::of({std::ranges::min(entry.fetches)}).median_ms;
  } else if (timing.verdict == Verdict::inconclusive) {
    timing.message += "; a profile that declares the port's arithmetic narrows the bounds";
  } else if (timing.verdict == Verdict::pass) {
    timing.verdict = Verdict::inconclusive;
  }
  return timing;
}

}  // namespace

WorkloadTiming run_contest(const Workload& workload, Size size, int64_t opset,
                           std::span<const Contestant> contestants, const ContestRules& rules) {
  Referee referee(workload, make_job(workload, size, opset), contestants[0].standard);
  const Job& job = referee.job();
  std::vector<Entry> entries;
  for (const auto& [port, standard] : contestants) {
    Entry& entry = entries.emplace_back(port.hold(job.test));
    entry.outcome = referee.outcome_of(entry.first, standard);
  }
  WorkloadTiming timing{.name = workload.name_at(size),
                        .op = std::string(workload.op),
                        .description = workload.description_at(size),
                        .bytes = bytes_moved(job, byte_count(nominal_values(job.test.expected.outputs))),
                        .flops = job.flops};
  const std::vector<int64_t> copies = take_turns(contestants, entries, timing.bytes, rules);
  if (!copies.empty()) timing.copy = Times::of(copies);
  for (size_t i = 0; i < entries.size(); ++i)
    timing.ports.push_back(finished_timing(contestants[i], entries[i], referee));
  return timing;
}

}  // namespace opcert
