// Reports the progress of a run: a bar on a terminal, or periodic lines in a log.
#ifndef AMMON_PROGRESS_H
#define AMMON_PROGRESS_H

#include "ammon.h"

typedef enum { PROGRESS_BAR, PROGRESS_LINES, PROGRESS_NONE } ProgressStyle;

typedef struct {
  ProgressStyle style;
  double start_wall_time, start_simulated_time;  // s
  double report_wall_time, reported_fraction;
} Progress;

Progress progress_begin(ProgressStyle style, AmmonProgress start);
void progress_report(Progress *progress, AmmonProgress current);
void progress_end(const Progress *progress);

#endif
