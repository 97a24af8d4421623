#include <unistd.h>

#include <chrono>

#include "seam/apps/commands.hpp"
#include "seam/apps/progress.hpp"
#include "seam/apps/run_report.hpp"
#include "seam/io/series.hpp"

namespace seam {
namespace {

void claim_directory(const Job& job) {
  const std::filesystem::path& directory = job.output.directory;
  const Origin origin = job.input["output"]["directory"].origin();
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (!error && access(directory.c_str(), W_OK | X_OK) != 0) error = {errno, std::generic_category()};
  if (error)
    origin.refuse(
        fmt::format("cannot write to {}: {}; choose another with --output", directory.string(), error.message()));
  if (!job.request.overwrite && !Series::files_in(directory).empty())
    origin.refuse(
        fmt::format("{} holds an earlier run; add --overwrite, or choose another with --output", directory.string()));
}

Snapshot empty_snapshot(const Job& job, const Simulation& simulation) {
  Snapshot snapshot{job.plan.problem.grid, job.input.as_toml(), {}};
  for (const int field : job.output.fields) snapshot.fields.push_back(simulation.room_for(field));
  return snapshot;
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

}  // namespace

void run_command(const Request& request) {
  const Job job = prepare_job(request, read_input(request));
  const bool has_snapshots = !job.output.fields.empty();
  job.refuse_if_too_large();
  if (has_snapshots && request.ranks.is_first()) claim_directory(job);
  request.ranks.meet();  // none allocates while another is still asking what is free
  print_summary(job);

  Simulation simulation(job.plan);
  print_notes(std::span(simulation.plan().notes).subspan(job.plan.notes.size()));
  Series series(job.output.directory, empty_snapshot(job, simulation));
  RunResult result;
  result.setup_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - job.request.made).count();

  const auto take_snapshot = [&] {
    series.add([&](Snapshot& snapshot) {
      snapshot.step = simulation.step(), snapshot.time = simulation.time();
      for (HostField& field : snapshot.fields) simulation.read(field);
    });
  };
  {
    const std::int64_t steps = job.plan.problem.steps;
    const std::int64_t every = has_snapshots ? job.output.every : 0;
    Progress progress(steps, request.ranks.is_first());
    while (simulation.step() < steps) {
      if (every > 0) simulation.stall_for_output(take_snapshot);
      const std::int64_t left = steps - simulation.step();
      simulation.advance(every > 0 ? std::min(every, left) : left, [&](std::int64_t step) { progress.show(step); });
    }
  }
  if (has_snapshots) take_snapshot();
  const Digest digest = simulation.digest();
  series.finish();

  if (!request.trace.empty()) write_trace(request, simulation);
  if (digest.not_finite > 0)
    throw std::runtime_error(
        fmt::format("after step {}, {} values are not finite: the run blew up", simulation.step(), digest.not_finite));
  result.checksum = digest.checksum;
  report_run(job, simulation, series, result);
}

}  // namespace seam
