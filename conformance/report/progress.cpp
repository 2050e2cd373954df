#include "conformance/report/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <indicators/progress_bar.hpp>

namespace opcert {

Progress::Progress() {
  if (isatty(STDERR_FILENO) == 0) return;
  namespace option = indicators::option;
  bar_ = std::make_unique<indicators::ProgressBar>(option::BarWidth{30}, option::ShowPercentage{true},
                                                   option::ShowElapsedTime{true}, option::Stream{std::cerr});
}

Progress::~Progress() {
  if (bar_) std::cerr << "\r\033[K" << std::flush;
}

void Progress::show(double fraction_done, const Tally& so_far) {
  const auto now = std::chrono::steady_clock::now();
  if (!bar_ || now - shown_at_ < std::chrono::milliseconds(100)) return;
  shown_at_ = now;
  bar_->set_option(
      indicators::option::PostfixText{fmt::format("{} cases, {} failed", so_far.total(), so_far.failed())});
  // At 100 the bar would end its line, and could no longer be erased.
  bar_->set_progress(std::min<size_t>(static_cast<size_t>(100 * fraction_done), 99));
}

}  // namespace opcert
