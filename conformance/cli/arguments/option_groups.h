#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "conformance/cli/options.h"

// The options that several commands share.
namespace opcert {

// CLI11's own range checks let NaN through, and read "010" as octal.
template <class T>
CLI::Validator from_to(T lowest, T highest) {
  const auto check = [=](std::string& text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !(value >= lowest && value <= highest)) {
      return fmt::format("'{}' is not a number from {} to {}", text, lowest, highest);
    }
    text = fmt::format("{}", value);
    return std::string();
  };
  return {check, ""};
}

// A repeatable option that takes one value each time, and so cannot swallow a folder after it.
CLI::Option* add_repeatable(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                            const std::string& placeholder, const std::string& help);

// One of a few words, with a suggestion for a mistyped one.
CLI::Validator one_of(const std::vector<std::string>& words);

void add_port_options(CLI::App& command, Options& options, const WorkerLimits& defaults = {});
void add_selection_options(CLI::App& command, Options& options);
void add_level_option(CLI::App& command, Options& options);
void add_seed_option(CLI::App& command, Options& options, const std::string& help);
void add_shard_option(CLI::App& command, Options& options);
void add_claim_option(CLI::App& command, Options& options);
void add_chains_option(CLI::App& command, Options& options);
CLI::Option* add_model_options(CLI::App& command, Options& options, const std::string& help);
CLI::Option* add_preload_option(CLI::App& command, Options& options, const std::string& help);
void add_jobs_option(CLI::App& command, Options& options);
void add_out_option(CLI::App& command, Options& options);
void add_run_options(CLI::App& command, Options& options);
void add_resume_option(CLI::App& command, Options& options);
void add_tolerance_options(CLI::App& command, Options& options);

}  // namespace opcert
