#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "conformance/runner/worker_process.h"

namespace opcert {

// The command line, as typed. Each command reads the parts that it has.
struct Options {
  std::string port = "device";
  std::vector<std::string> port_options;
  std::string python;
  std::string launcher;
  std::string worker;
  WorkerLimits limits;

  std::string profile;
  std::string accuracy;
  bool strict = false;
  std::filesystem::path waivers;

  std::vector<std::string> ops;
  std::vector<std::string> opsets;
  std::vector<std::string> types;
  std::string level = "standard";
  std::optional<uint64_t> seed;
  std::string shard;
  std::filesystem::path claim;
  bool no_chains = false;
  std::filesystem::path model;
  std::vector<std::string> dims;
  std::filesystem::path preload;

  size_t jobs = 1;
  std::filesystem::path out;
  bool resume = false;
  bool no_shrink = false;

  // certify
  std::filesystem::path claim_to_write;

  // run; the first also for merge and diff
  std::vector<std::filesystem::path> folders;
  std::vector<std::string> names;
  int repeats = 1;
  std::optional<double> rtol;
  std::optional<double> atol;

  // replay: an id or a folder. preload: a file.
  std::string subject;
  // fuzz and bench
  double seconds = 60;
  // list and bench
  bool list_cases = false;
  // preload
  bool json = false;

  // bench
  std::vector<std::string> peers;
  std::vector<std::string> peer_options;
  std::optional<size_t> threads;
  bool odd_sizes = false;
};

// Each returns the exit status, or throws InputError.
int certify_command(const Options& options);
int fuzz_command(const Options& options);
int run_command(const Options& options);
int replay_command(const Options& options);
int export_command(const Options& options);
int list_command(const Options& options);
int bench_command(const Options& options);
int merge_command(const Options& options);
int diff_command(const Options& options);
int preload_command(const Options& options);

}  // namespace opcert
