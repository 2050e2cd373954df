#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace opcert {

struct WorkerLimits {
  double seconds = 30;
  int64_t memory_mib = 4096;
};

// The worker is gone, or had to be ended. The message says how: "was killed by SIGSEGV".
struct WorkerLost : std::runtime_error {
  WorkerLost(const std::string& how, bool hung) : std::runtime_error(how), timed_out(hung) {}
  bool timed_out;
};

// A child process in a process group of its own, spoken to in frames over its standard streams.
class WorkerProcess {
 public:
  // Throws InputError if the command cannot be started.
  explicit WorkerProcess(const std::vector<std::string>& command);
  WorkerProcess(const WorkerProcess&) = delete;
  ~WorkerProcess();

  // Sends a frame and returns the payload of the answer. After WorkerLost, only printed() is of use.
  std::string exchange(std::string_view frame, const WorkerLimits& limits);

  // A runtime's threads may spin on after its work, and would slow whatever is timed next. Gives up after a
  // second.
  void wait_until_idle() const;

  // The end of what the worker printed during the last exchange.
  const std::string& printed() const { return printed_; }

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    ~Descriptor() { reset(); }
    void reset(int fd = -1);
    int get() const { return fd_; }

   private:
    int fd_ = -1;
  };

  static void open_pipe(Descriptor& read_end, Descriptor& write_end);
  void send_some(std::string_view& frame);
  bool receive_some(std::string& received);
  bool collect_printed();
  std::optional<std::string> complete_payload(std::string& received);
  bool has_exited() const;
  int64_t resident_mib() const;
  std::string end(double grace_seconds);

  pid_t pid_ = 0;
  Descriptor to_worker_;
  Descriptor from_worker_;
  Descriptor worker_log_;
  bool has_answered_ = false;
  std::string printed_;
};

}  // namespace opcert
