#pragma once

#include <chrono>
#include <memory>

#include "conformance/report/summary.h"

namespace indicators {
class ProgressBar;
}

namespace opcert {

// A bar on standard error, if that is a terminal. It leaves no trace.
class Progress {
 public:
  Progress();
  ~Progress();

  void show(double fraction_done, const Tally& so_far);

 private:
  std::unique_ptr<indicators::ProgressBar> bar_;
  std::chrono::steady_clock::time_point shown_at_;
};

}  // namespace opcert
