// PETSc log events, one for each part of a step, so that -log_view explains a slow job. Like PETSc's log, they are
// shared by all simulations of a process.
#ifndef AMMON_TIMERS_H
#define AMMON_TIMERS_H

#include <petscsys.h>

typedef enum {
  TIMER_WIRE,
  TIMER_MOVE,
  TIMER_INPUTS,
  TIMER_PACK,  // within an exchange or a rule: work on this rank's own source cells
  TIMER_EXCHANGE,
  TIMER_TRANSMIT,
  TIMER_INTEGRATE,
  TIMER_LEARN,
  TIMER_PLATEAUS,
  TIMER_RECORD,
  TIMER_PROBE,
  TIMER_COUNT
} Timer;

extern PetscLogEvent timer_events[TIMER_COUNT];
PetscErrorCode register_timers();

#define TIME_STATEMENT(timer, statement)                       \
  do {                                                         \
    (void)PetscLogEventBegin(timer_events[timer], 0, 0, 0, 0); \
    statement;                                                 \
    (void)PetscLogEventEnd(timer_events[timer], 0, 0, 0, 0);   \
  } while (0)

#endif
