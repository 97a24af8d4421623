#include <fmt/format.h>

#include <chrono>

#include "seam/apps/commands.hpp"
#include "seam/apps/run_report.hpp"
#include "seam/apps/signals.hpp"
#include "seam/apps/stepping.hpp"
#include "seam/device/watchdog.hpp"

namespace seam {
namespace {

void resume(const Job& job, Simulation& simulation, Keeper& keeper) {
  keeper.rewind(simulation);
  if (simulation.is_within_step() && simulation.step() == job.plan.problem.steps)
    Origin{"--resume"}.refuse(
        fmt::format("the checkpoint is within step {}; ask for that many", simulation.step() + 1));
}

void write_trace(const Request& request, const Simulation& simulation) {
  const Trace trace = simulation.trace();
  if (!request.ranks.is_first()) return;
  const Plan& plan = simulation.plan();
  write_result(request.trace, trace_events(trace, caveat_for(plan.basis(), plan.shares_a_device())));
  fmt::print("trace     {}{}{}\n", request.trace,
             trace.is_cut_short() ? fmt::format(", up to {} spans a device", Timeline::most_trace_spans) : "",
             simulation.steps_in_graphs() > 0 ? "; --graphs off shows the passes within its graphs" : "");
}

std::string how_to_go_on(const Job& job, const Holdings& holdings) {
  if (!holdings.checkpoint) return "there was nothing to keep yet";
  const bool has_moved = holdings.folder.path != job.output.directory;
  return fmt::format("to go on from {}, add --resume{}", holdings.folder.checkpoint(*holdings.checkpoint).string(),
                     has_moved ? " --output " + holdings.folder.path.string() : "");
}

}  // namespace

void run_command(const Request& request) {
  catch_stop_signals();
  Job job = prepare_job(request, read_input(request));
  job.refuse_if_too_large();
  Keeper keeper(job);
  request.ranks.meet();  // none allocates while another is still asking what is free
  print_summary(job);

  Simulation simulation(job.plan);
  print_notes(std::span(simulation.plan().notes).subspan(job.plan.notes.size()));
  if (keeper.has_checkpoint()) resume(job, simulation, keeper);
  RunResult result;
  result.first_step = simulation.step();
  result.setup_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - job.request.made).count();

  const Ending ending = step_to_the_end(job, simulation, keeper);
  result.signal = ending.signal, result.checksum = ending.checksum;
  result.scalars = simulation.shown_scalars();
  const Holdings& holdings = keeper.finish();

  if (!request.trace.empty()) write_trace(request, simulation);
  report_run(job, simulation, holdings, result);
  if (result.signal == 0) return;
  if (request.ranks.is_first())
    print({0, fmt::format("stopped by {} after step {}; {}", name_of_signal(result.signal), simulation.step(),
                          how_to_go_on(job, holdings))});
  throw Stopped{result.signal};
}

}  // namespace seam
