#pragma once

#include "conformance/cases/plan.h"
#include "conformance/cli/options.h"
#include "conformance/report/run_folder.h"
#include "conformance/runner/in_order.h"
#include "conformance/runner/judge.h"

// What the commands that judge a port have in common.
namespace opcert {

Selection selection_of(const Options& options);
std::vector<CaseId> chains_of(const Options& options, const Selection& selection);
Level level_of(const Options& options);
inline uint64_t seed_of(const Options& options) { return options.seed.value_or(1); }

inline int exit_status(const Summary& summary) { return summary.succeeded() ? 0 : 1; }

// A port with a worker for each job, and the standard that it is held to.
class Session {
 public:
  Session(const Options& options, const std::string& command, size_t jobs);

  PortClient& port(size_t job) { return ports_[job]; }
  const Standard& standard() const { return standard_; }
  RunHeader& header() { return header_; }
  // Empty unless the port is a library on this machine.
  std::string library_sha256() const;

  struct Suite {
    // Of the whole run, whatever the shard.
    uint64_t size;
    // Gets the index in the whole run. A record without an id stands for no case, and nothing ends the run.
    Produce produce;
    // Sees each record, with the summary of those before it, before it is written. It may clear the id.
    // Optional.
    std::function<void(CaseRecord&, const Summary&, size_t job)> review;
    // For a run whose end is not its size. Optional.
    std::function<double()> fraction_done;
    // Tells this list of cases from another, where the options do not. Optional.
    std::function<std::string()> outline;
    // Whether the reproducers in the output folder are among the cases, and so must stay.
    bool keeps_reproducers = false;
    // Whether a port that crashes or hangs on all of a sample is spared the rest.
    bool is_sampled_first = false;
  };

  // Runs the suite, and writes and prints the report.
  Summary run(const Suite& suite);

 private:
  struct Ledger;

  // Starts the output folder, or resumes the run that it holds.
  void begin(const Suite& suite, Ledger& ledger);
  void run_cases(const Suite& suite, Ledger& ledger);

  const Options& options_;
  std::vector<PortClient> ports_;
  Standard standard_;
  RunHeader header_;
  std::filesystem::path library_;
};

}  // namespace opcert
