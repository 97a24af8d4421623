#include "seam/apps/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "seam/apps/commands.hpp"
#include "seam/device/watchdog.hpp"

namespace seam {
namespace {

void add_run_key(CLI::App& command, Request& request, const std::string& key, const std::string& values,
                 const std::string& help) {
  command.add_option("--" + key, request.run_keys[key], help)->type_name(values);
}

CLI::App& add_command(CLI::App& app, Request& request, const std::string& name, const std::string& help,
                      void (*run)(const Request&)) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([run, &request] { run(request); });
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.add_option("--json", request.json, "Also write the result as JSON")->type_name("FILE");
  add_run_key(command, request, "devices", "auto|cpu|gpu|0,2", "Where to run; GPUs count in PCI order");
  add_run_key(command, request, "timeout", "SECONDS", "How long a link or a rank may stay silent");
  return command;
}

void add_input_flags(CLI::App& command, Request& request) {
  command.add_option("INPUT", request.input, "A TOML file")
      ->required()
      ->check([](const std::string& name) { return name.empty() ? "name a file" : ""; })
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  command.add_option("--set", request.assignments, "Override a key of the input")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  add_run_key(command, request, "parts", "N", "Boxes to cut the grid into; one a device by default");
  add_run_key(command, request, "split", "2x2x2", "Parts along each axis");
  add_run_key(command, request, "fuse", "auto|N", "Steps between two exchanges");
  add_run_key(command, request, "overlap", "auto|on|off", "Exchange the shell while the interior is computed");
  add_run_key(command, request, "transport", "auto|direct|copy|nccl|staged|mpi", "How ghosts travel");
  add_run_key(command, request, "graphs", "auto|on|off", "Launch many passes at once");
  add_run_key(command, request, "executor", "auto|kokkos|plain|fused|tiled", "Which kernels run the stages");
  command.add_option("--output", request.output, "The folder for snapshots")->type_name("DIR");
  command.add_flag("--overwrite", request.overwrite, "Replace the snapshots of an earlier run");
}

void parse_and_run(int argc, char** argv, Request& request) {
  CLI::App app("Runs one stencil simulation across many GPUs.", "seam");
  app.set_version_flag("--version", "seam " SEAM_VERSION "\n" SEAM_BUILT_WITH);
  app.require_subcommand(1);
  add_input_flags(
      add_command(app, request, "run", "Simulate, and report the speed and where the time went", run_command), request);
  add_input_flags(add_command(app, request, "plan", "Show parts, memory, ghosts, messages and fusion", plan_command),
                  request);
  add_input_flags(add_command(app, request, "verify", "Check that every transport, pair and split gives the same bits",
                              verify_command),
                  request);
  add_command(app, request, "links", "Measure and diagnose the links between devices", links_command)
      .add_option("--import", request.imports, "Read the output of `nvidia-smi topo -m` instead")
      ->type_name("FILE")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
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
  const Ranks ranks = Ranks::launched();
  if (!ranks.are_several())
    throw InputError(
        fmt::format("launched with {} ranks, but MPI sees only this one; use the mpirun that Seam was built with, or "
                    "srun --mpi=pmix",
                    count));
  return ranks;
}

}  // namespace

int run_program(int argc, char** argv, std::span<const Solver> solvers) {
  try {
    Request request;
    request.solvers = solvers;
    request.ranks = launched_ranks();
    if (!request.ranks.is_first() && std::freopen("/dev/null", "w", stdout) == nullptr) return 1;
    const Lookout lookout(request.ranks);
    fail_together(request.ranks, [&] { parse_and_run(argc, argv, request); });
    return 0;
  } catch (const std::exception& error) {
    const Failure failure = Failure::from(error);
    print(failure);
    return failure.status;
  }
}

}  // namespace seam
