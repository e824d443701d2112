// Reads the `record` section. Beside the general settings, its keys are the names of what can be recorded.
#ifndef AMMON_REQUESTS_H
#define AMMON_REQUESTS_H

#include "record/recorder.h"

extern const AmmonParam record_params[], request_params[];

// The network's synapses need not exist yet.
[[nodiscard]] PetscErrorCode recorder_create(Network *network, Reader *reader, Recorder **recorder);

#endif
