#include "base/timers.h"

PetscLogEvent timer_events[TIMER_COUNT];
static PetscClassId class_id = 0;

static PetscErrorCode reset_timers() {
  class_id = 0;
  return 0;
}

PetscErrorCode register_timers() {
  static const char *const names[TIMER_COUNT] = {"AmmonWire",     "AmmonMove",     "AmmonInputs",    "AmmonPack",
                                                 "AmmonExchange", "AmmonTransmit", "AmmonIntegrate", "AmmonLearn",
                                                 "AmmonPlateaus", "AmmonRecord",   "AmmonProbe"};
  if (class_id) return 0;
  PetscCall(PetscClassIdRegister("Ammon", &class_id));
  for (int timer = 0; timer < TIMER_COUNT; timer++)
    PetscCall(PetscLogEventRegister(names[timer], class_id, &timer_events[timer]));
  return PetscRegisterFinalize(reset_timers);
}
