// opcert-worker: loads one port and runs cases on it, for as long as its standard input stays open.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <thread>

#include "conformance/worker/port_host.h"

namespace opcert::worker {
namespace {

// The link to opcert. It moves off the standard streams, so that nothing a port prints or reads touches it.
class Link {
 public:
  Link()
      : in_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, kFirstFd)),
        out_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, kFirstFd)) {
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (in_ < 0 || out_ < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
      throw std::runtime_error("cannot take over the standard streams");
    }
    close(nothing);
    // What a port printed just before it crashed is the most useful part.
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  }

  // Nothing once opcert has closed the link.
  template <class Message>
  std::optional<Message> receive() const {
    std::string bytes(wire::kHeaderBytes, '\0');
    if (!read_exactly(bytes)) return std::nullopt;
    bytes.resize(wire::payload_size(bytes));
    if (!read_exactly(bytes)) return std::nullopt;
    return wire::from_payload<Message>(bytes);
  }

  template <class Message>
  void send(const Message& message) const {
    const std::string frame = wire::to_frame(message);
    for (size_t done = 0; done < frame.size();) {
      const ssize_t count = write(out_, frame.data() + done, frame.size() - done);
      if (count < 0 && errno != EINTR) throw std::runtime_error("the link to opcert is closed");
      if (count > 0) done += count;
    }
  }

  // Ends the worker, and all that it started, if opcert goes away while the port hangs.
  void watch() const {
    std::thread([fd = in_] {
      pollfd hangup{fd, POLLRDHUP, 0};
      while (poll(&hangup, 1, -1) < 0) continue;
      std::this_thread::sleep_for(kTimeToClose);
      kill(getpgrp() == getpid() ? 0 : getpid(), SIGKILL);
    }).detach();
  }

 private:
  static constexpr int kFirstFd = 100;
  static constexpr std::chrono::seconds kTimeToClose{2};

  bool read_exactly(std::string& bytes) const {
    for (size_t done = 0; done < bytes.size();) {
      const ssize_t count = read(in_, bytes.data() + done, bytes.size() - done);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      if (count > 0) done += count;
    }
    return true;
  }

  int in_;
  int out_;
};

void serve_timing(const Link& link, const PortHost& host, const wire::Execute& request) {
  HeldModel model = host.hold(request);
  const wire::Executed& first = model.check();
  link.send(first);
  if (first.status != OPCERT_OK) return;
  while (const auto time = link.receive<wire::Time>()) {
    if (time->nanoseconds < 0) return link.send(model.finish());
    link.send(model.time(std::chrono::nanoseconds(time->nanoseconds)));
  }
}

void serve() {
  const Link link;
  link.watch();
  const auto open = link.receive<wire::Open>();
  if (!open) return;
  try {
    const PortHost host(load_port_library(open->port), open->options);
    link.send(host.identity());
    while (const auto request = link.receive<wire::Execute>())
      request->hold != 0 ? serve_timing(link, host, *request) : link.send(host.execute(*request));
  } catch (const PortUnusable& error) {
    link.send(wire::Opened{.error = error.what()});
  }
}

}  // namespace
}  // namespace opcert::worker

// Arguments are ignored, so that a --launcher command may name the worker itself.
int main() {
  if (isatty(STDIN_FILENO) != 0) {
    std::fputs("opcert-worker is started by opcert, and talks to it over pipes, not a terminal\n", stderr);
    return 2;
  }
  // A port may crash thousands of times in one run.
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  try {
    opcert::worker::serve();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "opcert-worker: %s\n", error.what());
    return 2;
  }
}
