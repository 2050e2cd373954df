#include "conformance/runner/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <thread>

#include "conformance/worker/wire.h"
#include "reference/values/errors.h"

namespace opcert {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kPrintedBytesKept = 4096;
constexpr int kWatchIntervalMs = 25;
// For a worker to close its port, or for a dying one to finish dying.
constexpr double kGraceSeconds = 3;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::string signal_name(int number) {
  constexpr std::array<std::pair<int, const char*>, 9> kNames{{{SIGSEGV, "SIGSEGV"},
                                                               {SIGABRT, "SIGABRT"},
                                                               {SIGFPE, "SIGFPE"},
                                                               {SIGBUS, "SIGBUS"},
                                                               {SIGILL, "SIGILL"},
                                                               {SIGKILL, "SIGKILL"},
                                                               {SIGTERM, "SIGTERM"},
                                                               {SIGTRAP, "SIGTRAP"},
                                                               {SIGPIPE, "SIGPIPE"}}};
  for (const auto& [known, name] : kNames) {
    if (known == number) return name;
  }
  return fmt::format("signal {}", number);
}

}  // namespace

void WorkerProcess::Descriptor::reset(int fd) {
  if (fd_ >= 0) close(fd_);
  fd_ = fd;
}

void WorkerProcess::open_pipe(Descriptor& read_end, Descriptor& write_end) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    raise<InputError>("cannot open a pipe: {}", std::generic_category().message(errno));
  read_end.reset(ends[0]);
  write_end.reset(ends[1]);
}

WorkerProcess::WorkerProcess(const std::vector<std::string>& command) {
  // Writing to a worker that has died must give an error, and not end opcert.
  std::signal(SIGPIPE, SIG_IGN);
  std::array<Descriptor, 3> streams;
  open_pipe(streams[STDIN_FILENO], to_worker_);
  open_pipe(from_worker_, streams[STDOUT_FILENO]);
  open_pipe(worker_log_, streams[STDERR_FILENO]);
  for (const Descriptor* own : {&to_worker_, &from_worker_, &worker_log_})
    fcntl(own->get(), F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) posix_spawn_file_actions_adddup2(&actions, streams[fd].get(), fd);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  const int error = posix_spawnp(&pid_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    raise<InputError>("cannot start '{}': {}", command[0], std::generic_category().message(error));
  // If memory runs out between two looks at it, the kernel should pick the worker.
  std::ofstream(fmt::format("/proc/{}/oom_score_adj", pid_)) << 1000;
}

WorkerProcess::~WorkerProcess() {
  if (pid_ != 0) end(kGraceSeconds);
}

void WorkerProcess::send_some(std::string_view& frame) {
  const ssize_t count = write(to_worker_.get(), frame.data(), frame.size());
  if (count > 0) frame.remove_prefix(count);
  // The worker has gone, which the end of its output will show.
  if (count < 0 && errno == EPIPE) frame = {};
}

bool WorkerProcess::receive_some(std::string& received) {
  std::array<char, 1 << 16> block;
  const ssize_t count = read(from_worker_.get(), block.data(), block.size());
  if (count > 0) received.append(block.data(), count);
  return count != 0;
}

bool WorkerProcess::collect_printed() {
  std::array<char, 1 << 16> block;
  const ssize_t count = worker_log_.get() < 0 ? -1 : read(worker_log_.get(), block.data(), block.size());
  if (count == 0) worker_log_.reset();
  if (count <= 0) return false;
  printed_.append(block.data(), count);
  if (printed_.size() > kPrintedBytesKept) printed_.erase(0, printed_.size() - kPrintedBytesKept);
  return true;
}

std::optional<std::string> WorkerProcess::complete_payload(std::string& received) {
  if (!has_answered_) {
    // A login shell or an interpreter may print a greeting before the worker starts.
    const size_t start = received.find(wire::kMagic);
    received.erase(0, start != std::string::npos
                          ? start
                          : received.size() - std::min(received.size(), wire::kMagic.size()));
  }
  if (received.size() < wire::kHeaderBytes) return std::nullopt;
  const uint64_t size = wire::payload_size(std::string_view(received).substr(0, wire::kHeaderBytes));
  if (received.size() < wire::kHeaderBytes + size) return std::nullopt;
  has_answered_ = true;
  return std::move(received.erase(0, wire::kHeaderBytes));
}

std::string WorkerProcess::exchange(std::string_view frame, const WorkerLimits& limits) {
  const auto start = Clock::now();
  double next_look = kWatchIntervalMs / 1000.0;
  printed_.clear();
  std::string received;
  send_some(frame);
  while (true) {
    std::array<pollfd, 3> streams{{{from_worker_.get(), POLLIN, 0},
                                   {worker_log_.get(), POLLIN, 0},
                                   {frame.empty() ? -1 : to_worker_.get(), POLLOUT, 0}}};
    poll(streams.data(), streams.size(), kWatchIntervalMs);
    if (streams[2].revents != 0) send_some(frame);
    if (streams[1].revents != 0) collect_printed();
    if (streams[0].revents != 0) {
      if (!receive_some(received)) throw WorkerLost(end(kGraceSeconds), false);
      if (auto payload = complete_payload(received)) return std::move(*payload);
    }
    const double elapsed = seconds_since(start);
    if (elapsed < next_look) continue;
    next_look = elapsed + kWatchIntervalMs / 1000.0;
    // A process that the port started may keep the pipes open after the worker has died.
    if (streams[0].revents == 0 && has_exited()) throw WorkerLost(end(0), false);
    const bool hung = elapsed > limits.seconds;
    if (!hung && resident_mib() <= limits.memory_mib) continue;
    end(0);
    throw WorkerLost(hung ? fmt::format("gave no answer within {} s", limits.seconds)
                          : fmt::format("used more than {} MiB of memory", limits.memory_mib),
                     hung);
  }
}

void WorkerProcess::wait_until_idle() const {
  // The kernel adds a running thread's time to the clock only at its ticks.
  constexpr std::chrono::milliseconds kLook{12};
  constexpr double kBusySeconds = 0.001;
  clockid_t clock{};
  if (clock_getcpuclockid(pid_, &clock) != 0) return;
  const auto used_seconds = [&] {
    timespec used{};
    clock_gettime(clock, &used);
    return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
  };
  for (const auto start = Clock::now(); seconds_since(start) < 1;) {
    const double before = used_seconds();
    std::this_thread::sleep_for(kLook);
    if (used_seconds() - before < kBusySeconds) return;
  }
}

// It is left unreaped, so that its id still names its process group and no other.
bool WorkerProcess::has_exited() const {
  siginfo_t info{};
  return waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int64_t WorkerProcess::resident_mib() const {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", pid_)) >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE) >> 20;
}

std::string WorkerProcess::end(double grace_seconds) {
  to_worker_.reset();
  const auto start = Clock::now();
  while (!has_exited() && seconds_since(start) < grace_seconds) {
    if (!collect_printed()) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  const bool by_itself = has_exited();
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
  pid_ = 0;
  collect_printed();
  if (!by_itself) return "closed its link to opcert";
  return WIFSIGNALED(status) ? "was killed by " + signal_name(WTERMSIG(status))
                             : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace opcert
