#include "cli/progress.h"

constexpr int BAR_WIDTH = 20;

Progress progress_begin(ProgressStyle style, AmmonProgress start) {
  return (Progress){style, MPI_Wtime(), start.time, MPI_Wtime(), start.time / fmax(start.duration, 1e-300)};
}

// `elapsed_time` is the wall-clock time since the previous report. PROGRESS_LINES reports each tenth of the run, at
// intervals of 2 s to 1 h, with the first report after at most 30 s; completion is always reported.
static bool is_report_due(const Progress *progress, double elapsed_time, double fraction) {
  if (progress->style == PROGRESS_NONE) return false;
  bool has_just_completed = fraction >= 1 && progress->reported_fraction < 1;
  if (progress->style == PROGRESS_BAR) return elapsed_time > 0.1 || has_just_completed;
  return has_just_completed || (elapsed_time > 2 && floor(10 * fraction) > floor(10 * progress->reported_fraction)) ||
         elapsed_time > 3600 || (elapsed_time > 30 && progress->report_wall_time == progress->start_wall_time);
}

void progress_report(Progress *progress, AmmonProgress current) {
  double wall_time = MPI_Wtime(), fraction = current.duration > 0 ? current.time / current.duration : 1;
  if (!is_report_due(progress, wall_time - progress->report_wall_time, fraction)) return;
  progress->report_wall_time = wall_time;
  progress->reported_fraction = fraction;
  double speed = (current.time - progress->start_simulated_time) / (wall_time - progress->start_wall_time);
  long remaining_seconds = speed > 0 ? lround(fmin((current.duration - current.time) / speed, 1e9)) : 0;
  char bar[BAR_WIDTH + 5] = "";
  int filled_width = (int)(BAR_WIDTH * fraction);
  if (progress->style == PROGRESS_BAR)
    snprintf(bar, sizeof bar, "\r[%-*.*s] ", BAR_WIDTH, filled_width, "####################");
  fprintf(stderr, "%s%3.0f%%  %.0f of %.0f s  %.*fx real time  %ld:%02ld:%02ld left  %s%s", bar, floor(100 * fraction),
          current.time, current.duration, speed < 10 ? 2 : 0, speed, remaining_seconds / 3600,
          remaining_seconds / 60 % 60, remaining_seconds % 60, progress->style == PROGRESS_BAR ? "" : current.phase,
          progress->style == PROGRESS_BAR ? "\033[K" : "\n");
}

void progress_end(const Progress *progress) {
  if (progress->style == PROGRESS_BAR && progress->report_wall_time > progress->start_wall_time) fputc('\n', stderr);
}
