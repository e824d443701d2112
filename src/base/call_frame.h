// The boundary of a call into the library. Inside it, PETSc's errors go to the context and not to the terminal,
// abort_call unwinds to it, and at its end all scratch pools are destroyed.
#ifndef AMMON_CALL_FRAME_H
#define AMMON_CALL_FRAME_H

#include "base/context.h"

void call_frame_push(AmmonContext *context, CallFrame *frame);

// Returns `code`, or that of an error which was recorded and not yet checked.
[[nodiscard]] PetscErrorCode call_frame_pop(AmmonContext *context, PetscErrorCode code);

// Evaluates `call` inside a frame and returns its error code. It is a macro because setjmp must be in the caller.
#define RETURN_FROM_CALL_FRAME(context, call)                                                              \
  do {                                                                                                     \
    AmmonContext *const frame_context = (context);                                                         \
    CallFrame call_frame;                                                                                  \
    call_frame_push(frame_context, &call_frame);                                                           \
    if (setjmp(call_frame.unwind_target)) return call_frame_pop(frame_context, frame_context->error.code); \
    return call_frame_pop(frame_context, (call));                                                          \
  } while (0)

#endif
