#include "conformance/cli/arguments/option_groups.h"

#include <fmt/ranges.h>

#include "reference/values/text.h"

namespace opcert {

CLI::Option* add_repeatable(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                            const std::string& placeholder, const std::string& help) {
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name(placeholder);
}

CLI::Validator one_of(const std::vector<std::string>& words) {
  const auto check = [words](const std::string& text) {
    return std::ranges::count(words, text) > 0
               ? ""
               : fmt::format("there is no '{}'{}", text, suggestion(text, words));
  };
  return {check, fmt::to_string(fmt::join(words, "|"))};
}

void add_port_options(CLI::App& command, Options& options, const WorkerLimits& defaults) {
  command.option_defaults()->group("The port");
  command
      .add_option("--port", options.port,
                  "device (the default), reference, onnxruntime, cuda, cuda-host, python:MODULE, or the path "
                  "of a shared library")
      ->type_name("PORT");
  add_repeatable(command, "--port-option", options.port_options, "KEY=VALUE",
                 "Passed to the port; repeatable");
  command.add_option("--python", options.python, "The interpreter for a python: port (default python3)")
      ->type_name("PATH");
  command
      .add_option("--launcher", options.launcher,
                  "Start each worker through this shell command, such as 'ssh board'")
      ->type_name("COMMAND");
  command.add_option("--worker", options.worker, "The worker's path where the launcher runs it")
      ->type_name("PATH");
  command
      .add_option("--timeout", options.limits.seconds,
                  fmt::format("For each case (default {})", defaults.seconds))
      ->type_name("SECONDS")
      ->transform(from_to(0.001, 1e7));
  command
      .add_option("--memory-limit", options.limits.memory_mib,
                  fmt::format("For each worker (default {})", defaults.memory_mib))
      ->type_name("MIB")
      ->transform(from_to<int64_t>(16, 1 << 30));

  command.option_defaults()->group("Judging");
  command
      .add_option("--profile", options.profile, "The port's arithmetic, in place of what the port declares")
      ->type_name("FILE");
  command
      .add_option("--accuracy", options.accuracy, "Judge floats by a published rule, not by derived bounds")
      ->type_name("")
      ->check(one_of({"onnx", "cann"}));
  command.add_flag("--strict", options.strict, "Advisories fail too");
}

void add_selection_options(CLI::App& command, Options& options) {
  command.option_defaults()->group("Selection");
  add_repeatable(command, "--op", options.ops, "LIST", "Operators, such as Div,Resize");
  add_repeatable(command, "--opset", options.opsets, "LIST", "Opsets, such as 11-18");
  add_repeatable(command, "--type", options.types, "LIST", "Types, such as float,float16,seq_float");
}

void add_level_option(CLI::App& command, Options& options) {
  command.add_option("--level", options.level, "How many cases (default standard)")
      ->type_name("")
      ->check(one_of({"quick", "standard", "thorough"}));
}

void add_seed_option(CLI::App& command, Options& options, const std::string& help) {
  command.add_option("--seed", options.seed, help)
      ->type_name("N")
      ->transform(from_to<uint64_t>(0, UINT64_MAX));
}

void add_shard_option(CLI::App& command, Options& options) {
  command.add_option("--shard", options.shard, "Only part I of N, counted from 1")->type_name("I/N");
}

void add_claim_option(CLI::App& command, Options& options) {
  command
      .add_option("--claim", options.claim,
                  "What the port claims to support: only that is run, and all of it must be certified")
      ->type_name("FILE");
}

void add_chains_option(CLI::App& command, Options& options) {
  command.add_flag("--no-chains", options.no_chains,
                   "Single nodes only, without the chains of selected operators");
}

CLI::Option* add_model_options(CLI::App& command, Options& options, const std::string& help) {
  CLI::Option* model = command.add_option("--model", options.model, help)->type_name("FILE");
  add_repeatable(command, "--dim", options.dims, "NAME=N",
                 "The length of an open dimension of its inputs; repeatable")
      ->needs(model);
  return model;
}

CLI::Option* add_preload_option(CLI::App& command, Options& options, const std::string& help) {
  // An empty name would read as no option, and certify something else.
  const auto is_named = [](const std::string& name) {
    return name.empty() ? "the file's name is empty" : "";
  };
  return command.add_option("--preload", options.preload, help)->type_name("FILE")->check(is_named);
}

void add_jobs_option(CLI::App& command, Options& options) {
  command.add_option("-j,--jobs", options.jobs, "Workers (default: one for each core)")
      ->type_name("N")
      ->transform(from_to(1, 256));
}

void add_out_option(CLI::App& command, Options& options) {
  command.add_option("--out", options.out, "Write the certificate, its data and failures/ here")
      ->type_name("DIR");
}

void add_run_options(CLI::App& command, Options& options) {
  command.option_defaults()->group("The run");
  add_jobs_option(command, options);
  command
      .add_option("--waivers", options.waivers,
                  "Patterns of cases whose failure is accepted, each with a reason")
      ->type_name("FILE");
  add_out_option(command, options);
}

void add_resume_option(CLI::App& command, Options& options) {
  command.add_flag("--resume", options.resume, "Finish the run in --out, or start it if there is none")
      ->needs("--out");
}

void add_tolerance_options(CLI::App& command, Options& options) {
  command
      .add_option("-t,--rtol", options.rtol,
                  "Relative tolerance for stored outputs (default: the case's, or 1e-3)")
      ->type_name("RTOL")
      ->transform(from_to(0.0, 1e30));
  command
      .add_option("-a,--atol", options.atol,
                  "Absolute tolerance for stored outputs (default: the case's, or 1e-7)")
      ->type_name("ATOL")
      ->transform(from_to(0.0, 1e30));
}

}  // namespace opcert
