#include "seam/apps/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "seam/apps/commands.hpp"
#include "seam/apps/cores.hpp"
#include "seam/apps/signals.hpp"
#include "seam/device/watchdog.hpp"
#include "seam/io/snapshot.hpp"
#include "seam/simulation/options.hpp"

namespace seam {
namespace {

using Policy = CLI::MultiOptionPolicy;

/// Unlike CLI11's ranges, this refuses NaN.
std::string is_a_time(const std::string& text) {
  const double seconds = std::strtod(text.c_str(), nullptr);
  return seconds >= 1e-9 && seconds <= 1e6 ? "" : "is " + text + "; give from 1e-9 to 1e6 seconds";
}

/// Adds a command, and flags to it.
class Command {
 public:
  Command(CLI::App& app, Request& request, const std::string& name, const std::string& help,
          void (*run)(const Request&))
      : app_(*app.add_subcommand(name, help)), request_(request) {
    app_.callback([run, &request] { run(request); });
    app_.option_defaults()->multi_option_policy(Policy::TakeLast);
    flag("--json", request.json, "FILE", "Also write the result as JSON");
  }

  template <class Value>
  CLI::Option* flag(const std::string& name, Value& value, const std::string& form, const std::string& help) {
    return app_.add_option(name, value, help)->type_name(form);
  }
  CLI::Option* repeatable(const std::string& name, std::vector<std::string>& values, const std::string& form,
                          const std::string& help) {
    return flag(name, values, form, help)
        ->allow_extra_args(false)
        ->multi_option_policy(Policy::TakeAll)
        ->check(is_given);
  }
  void files(const std::string& name, const std::string& help, bool are_required) {
    flag(name, request_.imports, "FILE", help)->multi_option_policy(Policy::TakeAll)->required(are_required);
  }

  /// Flags that stand for keys of [run].
  Command& keys(std::initializer_list<std::string> names) {
    for (const std::string& key : names)
      flag("--" + key, request_.run_keys[key], run_keys.at(key).first, run_keys.at(key).second);
    return *this;
  }
  Command& varied_keys(std::initializer_list<std::string> names) {
    for (const std::string& key : names)
      repeatable("--" + key, request_.varied_keys[key], run_keys.at(key).first,
                 run_keys.at(key).second + "; a series for each repeat");
    return *this;
  }

  Command& input() {
    flag("INPUT", request_.input, "FILE", "A TOML file")
        ->required()
        ->check(is_given)
        ->multi_option_policy(Policy::Throw);
    return overrides().output();
  }
  Command& overrides() {
    repeatable("--set", request_.assignments, "KEY=VALUE", "Override a key of the input");
    return keys({"split", "fuse", "overlap", "graphs", "executor", "timeout"});
  }
  Command& effort() {
    flag("--repeats", request_.effort.repeats, "N", "Timings of each point, after a warm-up")
        ->check(CLI::Range(1, 1000));
    flag("--seconds", request_.effort.seconds, "SECONDS", "The length of a timing, at most")->check(is_a_time);
    return *this;
  }
  Command& output() {
    flag("--output", request_.output, "DIR", "The folder for results");
    app_.add_flag("--overwrite", request_.overwrite, "Replace earlier results");
    return *this;
  }
  Command& resume() {
    app_.add_flag("--resume", request_.resume, "Go on from the newest checkpoint, or start afresh if there is none");
    return *this;
  }
  Command& machine(bool is_required) {
    repeatable("--machine", request_.machines, "nvlink4|12GB/s,10us|FILE", "A link, or the JSON of `seam links`")
        ->required(is_required);
    flag("--node", request_.node_gpus, "N", "GPUs in each of the machine's nodes")
        ->check(CLI::Range(1, Options::max_parts));
    flag("--network", request_.network, "ib-hdr|12GB/s,30us|FILE", "The link between its nodes");
    return *this;
  }
  Command& study(const std::string& counts, const std::string& help) {
    flag(counts, request_.counts, "1,2,4,8", help);
    app_.add_flag("--weak", request_.is_weak, "Give each part the input's grid");
    return *this;
  }

 private:
  static std::string is_given(const std::string& text) { return text.empty() ? "is empty" : ""; }

  inline static const std::map<std::string, std::pair<std::string, std::string>> run_keys{
      {"devices", {"auto|cpu|gpu|0,2", "Where to run; GPUs count in PCI order"}},
      {"timeout", {"SECONDS", "How long a link or a rank may stay silent"}},
      {"parts", {"N", "Boxes to cut the grid into; one a device by default"}},
      {"split", {"2x2x2", "Parts along each axis"}},
      {"fuse", {"auto|N", "Steps between two exchanges"}},
      {"overlap", {"auto|on|off", "Exchange the shell while the interior is computed"}},
      {"transport", {"auto|direct|copy|nccl|staged|mpi", "How ghosts travel"}},
      {"link", {"none|pcie4|12GB/s,10us", "Hold ghosts back to the speed of this link"}},
      {"graphs", {"auto|on|off", "Launch many passes at once"}},
      {"executor", {"auto|kokkos|plain|fused|tiled", "Which kernels run the stages"}},
      {"ledger", {"auto|full|off", "Time samples of short passes, all passes, or none"}}};

  CLI::App& app_;
  Request& request_;
};

void add_commands(CLI::App& app, Request& request) {
  Command(app, request, "run", "Simulate, and report the speed and where the time went", run_command)
      .input()
      .resume()
      .keys({"devices", "parts", "transport", "link", "ledger"})
      .flag("--trace", request.trace, "FILE", "Write what each part did when, for Perfetto");
  Command(app, request, "plan", "Show parts, memory, ghosts, messages and fusion", plan_command)
      .input()
      .keys({"devices", "parts", "transport", "link", "ledger"})
      .machine(false);
  Command(app, request, "verify", "Check that every transport, pair and split gives the same bits", verify_command)
      .input()
      .keys({"devices", "parts", "transport", "link"});
  Command(app, request, "links", "Measure and diagnose the links between devices", links_command)
      .keys({"devices", "timeout"})
      .files("--import", "Read nvidia-smi topo -m, p2pBandwidthLatencyTest, nvbandwidth, osu_bw or nccl-tests instead",
             false);

  Command(app, request, "scale", "Measure a scaling study", scale_command)
      .input()
      .study("--parts", "The counts of parts")
      .varied_keys({"devices", "transport", "link"})
      .effort();
  Command(app, request, "bench", "Measure sustained speed, beside the limit of one pass a step", bench_command)
      .overrides()
      .keys({"devices", "parts", "transport", "link"})
      .effort()
      .files("CASES", request.cases.empty() ? "TOML files" : "TOML files or named cases; all of those by default",
             request.cases.empty());

  Command(app, request, "predict", "Predict a scaling study, with a series for each --machine", predict_command)
      .input()
      .study("--gpus", "The counts of GPUs")
      .machine(true)
      .keys({"devices", "parts", "transport"})
      .flag("--step-time", request.step_seconds, "SECONDS",
            "A step of the whole grid on one GPU; else kernels are timed here")
      ->check(is_a_time);
  Command(app, request, "report", "Join studies into one page", report_command)
      .output()
      .files("FILES", "The JSON of scale, predict, run or links", true);
}

void parse_and_run(int argc, char** argv, Request& request) {
  CLI::App app("Runs one stencil simulation across many GPUs.", std::filesystem::path(argv[0]).filename());
  app.set_version_flag("--version", "seam " SEAM_VERSION "\n" SEAM_BUILT_WITH);
  app.require_subcommand(1);
  add_commands(app, request);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; --help lists the commands and flags", error.what()));
  }
}

/// Starting MPI takes a while, so a process that is alone does without. Ranks that could not find each other would
/// each run the whole job, and all write the same files.
Ranks launched_ranks() {
  std::string_view count;
  for (const char* name : {"SLURM_STEP_NUM_TASKS", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"})
    if (const char* value = std::getenv(name)) count = value;
  if (count.empty() && std::getenv("PMIX_RANK") != nullptr && mpi::is_built_in()) return Ranks::launched();
  if (count.empty() || count == "1") return {};
  if (!mpi::is_built_in())
    throw InputError(fmt::format(
        "launched with {} ranks, but this build has no MPI; start one process, which drives all GPUs", count));
  Ranks ranks = Ranks::launched();
  if (!ranks.are_several())
    throw InputError(
        fmt::format("launched with {} ranks, but MPI sees only this one; use the mpirun that Seam was built with, or "
                    "srun --mpi=pmix",
                    count));
  return ranks;
}

}  // namespace

int run_program(int argc, char** argv, std::span<const Solver> solvers, NamedInputs cases) {
  try {
    regain_cores();
    skip_hdf5_clean_up();
    Request request;
    request.solvers = solvers, request.cases = cases;
    request.ranks = launched_ranks();
    if (!request.ranks.is_first() && std::freopen("/dev/null", "w", stdout) == nullptr) return 1;
    const Lookout lookout(request.ranks);
    fail_together(request.ranks, [&] { parse_and_run(argc, argv, request); });
    return 0;
  } catch (const Stopped& stopped) {
    return 128 + stopped.signal;
  } catch (const std::exception& error) {
    const Failure failure = Failure::from(error);
    print(failure);
    return failure.status;
  }
}

}  // namespace seam
