// For preload_benchmark: loads the device into a process that has done nothing else, and times ten calls.
// usage: first_call RESULTS MODEL THREADS PRELOAD_FILE_OR_EMPTY "TYPE DIM..."...
#include <dlfcn.h>
#include <fmt/os.h>
#include <opcert/port.h>
#include <sys/resource.h>

#include <array>
#include <chrono>
#include <deque>
#include <fstream>
#include <iterator>
#include <random>
#include <span>
#include <sstream>
#include <vector>

namespace {

struct Cost {
  double ms;
  int64_t page_faults;
};

Cost cost_of(const auto& action) {
  const auto page_faults = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt + usage.ru_majflt;
  };
  const int64_t before = page_faults();
  const auto start = std::chrono::steady_clock::now();
  action();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  return {time.count(), page_faults() - before};
}

void must_succeed(const auto& function, auto... arguments) {
  opcert_error error{};
  if (function(arguments..., &error) != OPCERT_OK) throw std::runtime_error(error.message);
}

// NOLINTNEXTLINE(bugprone-random-generator-seed): each process is to have the same data.
class Operands {
 public:
  void add(const char* description) {
    std::istringstream words(description);
    opcert_element_type type = 0;
    words >> type;
    const auto& dims =
        dims_.emplace_back(std::istream_iterator<int64_t>(words), std::istream_iterator<int64_t>());
    size_t bytes = opcert_element_bits(type) / 8;
    for (const int64_t dim : dims) bytes *= dim;
    auto& lines = data_.emplace_back(bytes / sizeof(Line) + 1);
    // Normal and positive in every float type.
    for (Line& line : lines) {
      for (unsigned char& byte : line.bytes) byte = 0x38 + random_() % 16;
    }
    values.push_back({OPCERT_TENSOR, {type, dims.size(), dims.data(), lines.data(), bytes}});
  }

  std::vector<opcert_value> values;

 private:
  struct alignas(64) Line {
    unsigned char bytes[64];
  };

  std::minstd_rand random_;
  std::deque<std::vector<int64_t>> dims_;
  std::deque<std::vector<Line>> data_;
};

const opcert_port_api& load_device() {
  void* library = dlopen(OPCERT_DEVICE, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return *reinterpret_cast<decltype(&opcert_get_port_api)>(dlsym(library, "opcert_get_port_api"))();
}

void measure(std::span<char*> words) {
  std::ifstream file(words[2], std::ios::binary);
  const std::string proto(std::istreambuf_iterator<char>(file), {});
  const opcert_model model{sizeof(opcert_model), proto.data(), proto.size(), nullptr};
  Operands operands;
  for (const char* description : words.subspan(5)) operands.add(description);

  const opcert_port_api& api = load_device();
  const std::array<opcert_option, 2> options{{{"threads", words[3]}, {"preload", words[4]}}};
  opcert_port* port = nullptr;
  const Cost opening =
      cost_of([&] { must_succeed(api.open, options.data(), *words[4] != 0 ? 2 : 1, &port); });
  // Without fetching, whose cost is that of the caller's own buffer.
  std::vector<std::pair<Cost, Cost>> calls(10);
  for (auto& [lowering, running] : calls) {
    opcert_program* program = nullptr;
    lowering = cost_of([&] { must_succeed(api.prepare, port, &model, &program); });
    running = cost_of([&] {
      must_succeed(api.bind, program, operands.values.data(), operands.values.size());
      must_succeed(api.run, program, nullptr);
      must_succeed(api.synchronize, program);
    });
    api.release(program);
  }
  api.close(port);
  const auto& [lowering, running] = calls.front();
  fmt::output_file(words[1]).print(
      "open_ms {}\nfirst_ms {}\nfirst_prepare_ms {}\nfirst_faults {}\ntenth_ms {}\n", opening.ms,
      lowering.ms + running.ms, lowering.ms, lowering.page_faults + running.page_faults,
      calls.back().first.ms + calls.back().second.ms);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 6) throw std::runtime_error("this is for preload_benchmark to run");
    measure({argv, static_cast<size_t>(argc)});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "first_call: %s\n", error.what());
    return 1;
  }
}
