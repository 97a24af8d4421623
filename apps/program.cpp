#include "seam/apps/program.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

#include "seam/apps/commands.hpp"

namespace seam {
namespace {

enum Status { done = 0, failed = 1, refused = 2 };

void add_flags(CLI::App& command, Request& request) {
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.add_option("INPUT", request.input, "A TOML file")
      ->required()
      ->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  command.add_option("--set", request.assignments, "Override a key of the input")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  const auto add_run_key = [&](const std::string& key, const std::string& values, const std::string& help) {
    command.add_option("--" + key, request.run_keys[key], help)->type_name(values);
  };
  add_run_key("devices", "auto|cpu|gpu|0,2", "Where to run; GPUs count in PCI order");
  add_run_key("parts", "N", "Boxes to cut the grid into; one a device by default");
  add_run_key("split", "2x2x2", "Parts along each axis");
  add_run_key("fuse", "auto|N", "Steps between two exchanges");
  add_run_key("overlap", "auto|on|off", "Exchange the shell while the interior is computed");
  add_run_key("transport", "auto|copy|nccl|staged", "How ghosts travel");
  add_run_key("executor", "auto|kokkos|plain|fused|tiled", "Which kernels run the stages");
  command.add_option("--output", request.output, "The folder for snapshots")->type_name("DIR");
  command.add_flag("--overwrite", request.overwrite, "Replace the snapshots of an earlier run");
  command.add_option("--json", request.json, "Also write the result as JSON")->type_name("FILE");
}

/// Each rank would run the whole job, and all would write the same files.
void refuse_several_ranks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"})
    if (const char* ranks = std::getenv(name); ranks != nullptr && std::string_view(ranks) != "1")
      throw InputError(fmt::format(
          "launched with {} ranks, but this build has no MPI; start one process, which drives all GPUs", ranks));
}

Status report(const std::exception& error, Status status) {
  static_cast<void>(std::fflush(stdout));
  fmt::print(stderr, "seam: {}\n", error.what());
  return status;
}

}  // namespace

int run_program(int argc, char** argv, std::span<const Solver> solvers) {
  CLI::App app("Runs one stencil simulation across many GPUs.", "seam");
  app.set_version_flag("--version", "seam " SEAM_VERSION "\n" SEAM_BUILT_WITH);
  app.require_subcommand(1);
  Request request;
  CLI::App* run = app.add_subcommand("run", "Simulate, and report the speed and where the time went");
  CLI::App* plan = app.add_subcommand("plan", "Show parts, memory, ghosts, messages and fusion, without allocating");
  add_flags(*run, request);
  add_flags(*plan, request);

  try {
    app.parse(argc, argv);
    refuse_several_ranks();
    (run->parsed() ? run_command : plan_command)(prepare_job(request, solvers));
    return done;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : refused;
  } catch (const InputError& error) {
    return report(error, refused);
  } catch (const std::exception& error) {
    return report(error, failed);
  }
}

}  // namespace seam
