#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>

#include "conformance/cli/options.h"
#include "conformance/runner/cores.h"
#include "opcert_version.h"
#include "reference/engine/onnx_library.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

constexpr int kCouldNotRun = 2;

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
                            const std::string& placeholder, const std::string& help) {
  return command.add_option(name, values, help)->allow_extra_args(false)->type_name(placeholder);
}

void add_port_options(CLI::App& command, Options& options, const WorkerLimits& defaults = {}) {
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
      ->check(CLI::IsMember({"onnx", "cann"}));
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
      ->check(CLI::IsMember({"quick", "standard", "thorough"}));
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

void add_bench_options(CLI::App& bench, Options& options) {
  // A workload is a thousand times the size of a generated case.
  static constexpr WorkerLimits kLimits{.seconds = 900, .memory_mib = 16384};
  bench.preparse_callback([&options](size_t) {
    options.limits = kLimits;
    options.seconds = 1;
  });
  add_port_options(bench, options, kLimits);
  bench.option_defaults()->group("The peers");
  CLI::Option* peers = add_repeatable(bench, "--vs", options.peers, "PORT",
                                      "A port to compare with; repeatable. A speedup is over the fastest");
  add_repeatable(bench, "--vs-option", options.peer_options, "KEY=VALUE",
                 "Passed to each of them; repeatable")
      ->needs(peers);
  add_selection_options(bench, options);
  add_repeatable(bench, "-n,--name", options.names, "NAME",
                 "Only this workload; * stands for anything; repeatable");
  bench.add_flag("--odd", options.odd_sizes, "Also at neighbouring odd sizes");
  bench.add_flag("--list", options.list_cases, "Show the workloads, and time nothing");
  bench.option_defaults()->group("The run");
  bench.add_option("--threads", options.threads, "Keep every port to this many cores (default: all)")
      ->type_name("N")
      ->transform(from_to(1, 1024));
  bench.add_option("--time", options.seconds, "For each port on each workload (default 1)")
      ->type_name("SECONDS")
      ->transform(from_to(0.001, 600.0));
  bench.add_option("--out", options.out, "Write bench.json here, and the chart into report.html")
      ->type_name("DIR");
}

using Command = int (*)(const Options&);

void describe_commands(CLI::App& app, Options& options, Command& chosen) {
  const auto add = [&](const char* name, Command command, const char* help,
                       const char* example) -> CLI::App& {
    return *app.add_subcommand(name, help)
                ->footer(fmt::format("Example: {}", example))
                ->callback([&chosen, command] { chosen = command; });
  };

  CLI::App& certify = add("certify", certify_command, "Generate cases and judge a port",
                          "opcert certify --port ./libmine.so --op Div,Resize --opset 11-18 --out report");
  add_port_options(certify, options);
  add_selection_options(certify, options);
  add_level_option(certify, options);
  add_seed_option(certify, options, "Another seed gives other cases (default 1)");
  add_shard_option(certify, options);
  add_claim_option(certify, options);
  add_chains_option(certify, options);
  CLI::Option* model =
      add_model_options(certify, options, "Judge each distinct node of this model, and no generated case");
  add_run_options(certify, options);
  add_resume_option(certify, options);
  certify.add_flag("--no-shrink", options.no_shrink, "Report failures as they were generated, and save none");
  certify
      .add_option("--write-claim", options.claim_to_write, "Write what this run certifies as a first claim")
      ->type_name("FILE");
  for (const char* other : {"--claim", "--write-claim", "--level", "--no-chains"}) model->excludes(other);
  CLI::Option* listed = add_preload_option(
      certify, options, "Certify exactly the shapes and types that this preload file lists");
  for (const char* other : {"--claim", "--write-claim", "--model", "--no-chains"}) listed->excludes(other);

  CLI::App& run = add("run", run_command, "Judge a port on stored cases in the ONNX backend-test layout",
                      "opcert run --port ./libmine.so tests/node");
  run.add_option("DIR", options.folders, "Searched recursively")->required()->type_name("");
  add_port_options(run, options);
  add_tolerance_options(run, options);
  add_selection_options(run, options);
  add_repeatable(run, "-n,--name", options.names, "NAME",
                 "Only the case with this folder name, with or without test_; repeatable");
  add_shard_option(run, options);
  add_run_options(run, options);
  add_resume_option(run, options);
  run.add_option("-r,--repeat", options.repeats, "Run each case this many times; all must pass")
      ->type_name("N")
      ->transform(from_to(1, 1'000'000));

  CLI::App& replay = add("replay", replay_command, "Run one case and explain the verdict",
                         "opcert replay Div-14-float-tails-3-s1-g1");
  replay
      .add_option("ID_OR_DIR", options.subject,
                  "A generated case's id, a stored case's folder, or a node of --model")
      ->required()
      ->type_name("");
  replay
      .add_option("--out", options.out, "If a generated case fails, shrink it and save it in failures/ here")
      ->type_name("DIR");
  add_model_options(replay, options, "The model that has the node");
  add_seed_option(replay, options, "For the data of a node (default 1)");
  replay.get_option("--seed")->needs("--model");
  add_preload_option(replay, options, "The preload file that has the case's entry")->excludes("--model");
  add_port_options(replay, options);
  add_tolerance_options(replay, options);

  CLI::App& fuzz = add("fuzz", fuzz_command, "Draw fresh random cases, and shrink what fails",
                       "opcert fuzz --op Resize --time 600 --out found");
  fuzz.add_option("--time", options.seconds, "How long to draw (default 60)")
      ->type_name("SECONDS")
      ->transform(from_to(0.001, 1e7));
  add_port_options(fuzz, options);
  add_selection_options(fuzz, options);
  add_seed_option(fuzz, options, "Draw the cases of an earlier run again (default: a new seed)");
  add_claim_option(fuzz, options);
  add_chains_option(fuzz, options);
  add_run_options(fuzz, options);

  CLI::App& exporting = add("export", export_command,
                            "Write generated cases, with their outputs, in the ONNX backend-test layout",
                            "opcert export --op Conv --type float --level quick --out cases");
  exporting.add_option("--out", options.out, "Receives a folder for each case")->required()->type_name("DIR");
  exporting.add_option("--profile", options.profile, "The arithmetic that the tolerances have to admit")
      ->type_name("FILE");
  add_jobs_option(exporting, options);
  add_selection_options(exporting, options);
  add_chains_option(exporting, options);
  add_level_option(exporting, options);
  add_seed_option(exporting, options, "Another seed gives other cases (default 1)");
  add_shard_option(exporting, options);

  CLI::App& list =
      add("list", list_command, "Show operators, versions, types and cases", "opcert list --op Resize");
  // Every cell is listed anyway; scripts may still pass it.
  list.add_flag("--all")->group("");
  list.add_flag("--cases", options.list_cases, "Print the id of every case, and nothing else");
  add_selection_options(list, options);
  add_chains_option(list, options);
  add_level_option(list, options);
  add_seed_option(list, options, "The seed in the ids (default 1)");

  add_bench_options(
      add("bench", bench_command, "Time a port against others, on workloads that it gets right",
          "opcert bench --port ./libmine.so --vs onnxruntime --op Resize --threads 1 --out report"),
      options);

  CLI::App& merge = add("merge", merge_command, "Join the shards of a run into the report of the whole",
                        "opcert merge shards/* --out report");
  merge.add_option("DIR", options.folders, "The --out of each shard")->required()->type_name("");
  add_out_option(merge, options);

  add("diff", diff_command, "Compare two reports or timings, and exit with 1 on a regression",
      "opcert diff last-release/ report/")
      .add_option("OLD_NEW", options.folders, "Each a report.json, a bench.json, or their folder")
      ->required()
      ->expected(2)
      ->type_name("");

  CLI::App& preload =
      add("preload", preload_command, "Check a preload configuration", "opcert preload OpConfig.json");
  preload.add_option("FILE", options.subject, "In the JSON format of Ascend Vision SDK")
      ->required()
      ->type_name("");
  preload.add_flag("--json", options.json, "Print the result as JSON");
}

int run(int argc, char** argv) {
  CLI::App app("opcert: the conformance kit for ONNX operator ports", "opcert");
  app.set_version_flag("--version",
                       fmt::format("opcert {} (ONNX {})", OPCERT_VERSION, onnx_library_version()));
  app.require_subcommand(0, 1);
  Options options{.jobs = usable_cores()};
  Command command = nullptr;
  describe_commands(app, options, command);
  std::vector<std::string> commands;
  for (const CLI::App* known : app.get_subcommands({})) commands.push_back(known->get_name());
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(commands, argv[1]) == 0) {
    raise<InputError>("there is no command '{}'{}", argv[1], suggestion(argv[1], commands));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    raise<InputError>("{} (see --help)", error.what());
  }
  if (command != nullptr) return command(options);
  std::fputs(app.help().c_str(), stderr);
  return kCouldNotRun;
}

}  // namespace
}  // namespace opcert

int main(int argc, char** argv) {
  // A limit on the size of files then gives an error like that of a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = opcert::run(argc, argv);
    // A verdict that could not be printed must not look like a pass.
    return std::fflush(stdout) == 0 ? status : opcert::kCouldNotRun;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "opcert: %s\n", opcert::printable(error.what()).c_str());
    return opcert::kCouldNotRun;
  }
}
