// Three ways to fail, by which ranks know of the error:
//   all of them                     raise_collective_error, and return the code
//   some, which can continue        context_record_error now, and context_check_errors at the next collective point
//   some, which cannot continue     abort_call
#ifndef AMMON_ERROR_H
#define AMMON_ERROR_H

#include "base/context.h"

void context_set_error(AmmonContext *context, PetscErrorCode code, bool is_collective, const char *format, ...)
    AMMON_PRINTF(4);

// Both evaluate to the error code. They are macros so that static analysis knows that it is not 0.
#define raise_collective_error(context, code, ...) (context_set_error(context, code, true, __VA_ARGS__), (code))
#define raise_input_error(context, ...) raise_collective_error(context, PETSC_ERR_USER_INPUT, __VA_ARGS__)

// Local. Keeps the first error.
void context_record_error(AmmonContext *context, PetscErrorCode code, const char *format, ...) AMMON_PRINTF(3);

// Collective. Raises the recorded error of the lowest rank that has one.
[[nodiscard]] PetscErrorCode context_check_errors(AmmonContext *context);

// On one rank, unwinds to the current call frame, which returns `code`. On several, calls abort_job.
[[noreturn]] void abort_call(AmmonContext *context, PetscErrorCode code, const char *format, ...) AMMON_PRINTF(3);

// Prints the context's error, since no caller will see it, and ends all processes.
[[noreturn]] void abort_job(const AmmonContext *context);

// For an MPI or PETSc call in a function that returns no error code.
#define CHECK_OR_ABORT(context, call)                                                              \
  do {                                                                                             \
    if (call) abort_call(context, PETSC_ERR_LIB, "%s failed at %s:%d", #call, __FILE__, __LINE__); \
  } while (0)

#endif
