#pragma once

#include "conformance/cases/plan.h"
#include "conformance/cli/options.h"
#include "conformance/report/summary.h"
#include "conformance/runner/in_order.h"
#include "conformance/runner/judge.h"

// What the commands that judge a port have in common.
namespace opcert {

Selection selection_of(const Options& options);
Level level_of(const Options& options);
inline uint64_t seed_of(const Options& options) { return options.seed.value_or(1); }

// Every Nth case, from the Ith on.
class Shard {
 public:
  explicit Shard(const std::string& text);

  uint64_t size_within(uint64_t total) const { return (total + count_ - 1 - first_) / count_; }
  uint64_t operator[](uint64_t index) const { return first_ + index * count_; }

 private:
  uint64_t first_ = 0;
  uint64_t count_ = 1;
};

inline int exit_status(const Summary& summary) { return summary.succeeded() ? 0 : 1; }

// A port with a worker for each job, and the standard that it is held to.
class Session {
 public:
  Session(const Options& options, const std::string& command, size_t jobs);

  PortClient& port(size_t job) { return ports_[job]; }
  const Standard& standard() const { return standard_; }
  RunHeader& header() { return header_; }

  struct Suite {
    // A record without an id stands for no case, and is dropped.
    Produce produce;
    std::function<double(uint64_t cases_done)> fraction_done;
    // Sees each record, with the summary of those before it, before it is written. Optional.
    std::function<void(CaseRecord&, const Summary&, size_t job)> review;
  };

  // Runs the suite, and writes and prints the report.
  Summary run(const Suite& suite);

 private:
  const Options& options_;
  std::vector<PortClient> ports_;
  Standard standard_;
  RunHeader header_;
};

}  // namespace opcert
