#include "conformance/cli/arguments/commands.h"

#include "conformance/cli/arguments/option_groups.h"

namespace opcert {
namespace {

void add_certify_options(CLI::App& certify, Options& options) {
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
}

void add_stored_options(CLI::App& run, Options& options) {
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
}

void add_replay_options(CLI::App& replay, Options& options) {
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
}

void add_fuzz_options(CLI::App& fuzz, Options& options) {
  fuzz.add_option("--time", options.seconds, "How long to draw (default 60)")
      ->type_name("SECONDS")
      ->transform(from_to(0.001, 1e7));
  add_port_options(fuzz, options);
  add_selection_options(fuzz, options);
  add_seed_option(fuzz, options, "Draw the cases of an earlier run again (default: a new seed)");
  add_claim_option(fuzz, options);
  add_chains_option(fuzz, options);
  add_run_options(fuzz, options);
}

void add_export_options(CLI::App& exporting, Options& options) {
  exporting.add_option("--out", options.out, "Receives a folder for each case")->required()->type_name("DIR");
  exporting.add_option("--profile", options.profile, "The arithmetic that the tolerances have to admit")
      ->type_name("FILE");
  add_jobs_option(exporting, options);
  add_selection_options(exporting, options);
  add_chains_option(exporting, options);
  add_level_option(exporting, options);
  add_seed_option(exporting, options, "Another seed gives other cases (default 1)");
  add_shard_option(exporting, options);
}

void add_list_options(CLI::App& list, Options& options) {
  // Every cell is listed anyway; scripts may still pass it.
  list.add_flag("--all")->group("");
  list.add_flag("--cases", options.list_cases, "Print the id of every case, and nothing else");
  add_selection_options(list, options);
  add_chains_option(list, options);
  add_level_option(list, options);
  add_seed_option(list, options, "The seed in the ids (default 1)");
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

void add_merge_options(CLI::App& merge, Options& options) {
  merge.add_option("DIR", options.folders, "The --out of each shard")->required()->type_name("");
  add_out_option(merge, options);
}

void add_diff_options(CLI::App& diff, Options& options) {
  diff.add_option("OLD_NEW", options.folders, "Each a report.json, a bench.json, or their folder")
      ->required()
      ->expected(2)
      ->type_name("");
}

void add_preload_file_options(CLI::App& preload, Options& options) {
  preload.add_option("FILE", options.subject, "In the JSON format of Ascend Vision SDK")
      ->required()
      ->type_name("");
  preload.add_flag("--json", options.json, "Print the result as JSON");
}

struct Described {
  const char* name;
  Command command;
  void (*add_options)(CLI::App&, Options&);
  const char* help;
  std::vector<const char*> examples;
};

const std::vector<Described> kCommands{
    {"certify",
     certify_command,
     add_certify_options,
     "Generate cases and judge a port",
     {"--port ./libmine.so --op Div,Resize --opset 11-18 --out report",
      "--port ./libmine.so --claim claim.json --strict --level thorough",
      "--port python:my_backend --model resnet.onnx --dim batch=1"}},
    {"run",
     run_command,
     add_stored_options,
     "Judge a port on stored cases in the ONNX backend-test layout",
     {"--port ./libmine.so tests/node", "--port ./libmine.so report/failures"}},
    {"replay",
     replay_command,
     add_replay_options,
     "Run one case and explain the verdict",
     {"--port ./libmine.so Div-14-float-tails-3-s1-g1", "--port ./libmine.so tests/node/test_div"}},
    {"fuzz",
     fuzz_command,
     add_fuzz_options,
     "Draw fresh random cases, and shrink what fails",
     {"--port ./libmine.so --op Resize --time 600 --out found"}},
    {"export",
     export_command,
     add_export_options,
     "Write generated cases, with their outputs, in the ONNX backend-test layout",
     {"--op Conv --type float --level quick --out cases"}},
    {"list",
     list_command,
     add_list_options,
     "Show operators, versions, types and cases",
     {"--op Resize", "--op Div --opset 14 --type float --cases"}},
    {"bench",
     bench_command,
     add_bench_options,
     "Time a port against others, on workloads that it gets right",
     {"--list", "--port ./libmine.so --vs onnxruntime --op Resize --threads 1 --out report"}},
    {"merge",
     merge_command,
     add_merge_options,
     "Join the shards of a run into the report of the whole",
     {"shards/* --out report"}},
    {"diff",
     diff_command,
     add_diff_options,
     "Compare two reports or timings, and exit with 1 on a regression",
     {"last-release/ report/"}},
    {"preload",
     preload_command,
     add_preload_file_options,
     "Check a preload configuration",
     {"OpConfig.json"}},
};

}  // namespace

void describe_commands(CLI::App& app, CommandLine& line) {
  for (const Described& described : kCommands) {
    std::string footer = described.examples.size() == 1 ? "Example:" : "Examples:";
    for (const char* example : described.examples)
      footer += fmt::format("\n  opcert {} {}", described.name, example);
    CLI::App& command = *app.add_subcommand(described.name, described.help)->footer(footer);
    command.callback([&] { line.command = described.command; });
    described.add_options(command, line.options);
  }
  app.footer(
      "To begin:\n"
      "  opcert certify --op Div                 judge opcert's own device\n"
      "  opcert certify --port ./libmine.so      judge yours\n"
      "  opcert certify --help                   every option, with examples\n\n"
      "Exit status: 0 if the port passed, 1 if it did not, 2 if the run could not be made.");
}

}  // namespace opcert
