#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

[[gnu::format(printf, 4, 0)]] static void format_error(Error *error, PetscErrorCode code, bool is_collective,
                                                       const char *format, va_list arguments) {
  *error = (Error){code, is_collective};
  vsnprintf(error->message, sizeof error->message, format, arguments);
  for (char *character = error->message; *character; character++)
    if (iscntrl((unsigned char)*character)) *character = ' ';
}

void context_set_error(AmmonContext *context, PetscErrorCode code, bool is_collective, const char *format, ...) {
  va_list arguments;
  va_start(arguments);
  format_error(&context->error, code, is_collective, format, arguments);
  va_end(arguments);
}

void context_record_error(AmmonContext *context, PetscErrorCode code, const char *format, ...) {
  if (context->pending_error.code) return;
  va_list arguments;
  va_start(arguments);
  format_error(&context->pending_error, code, false, format, arguments);
  va_end(arguments);
}

PetscErrorCode context_check_errors(AmmonContext *context) {
  int failed_rank = context->pending_error.code ? context->rank : INT_MAX;
  if (context->rank_count > 1)
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &failed_rank, 1, MPI_INT, MPI_MIN, context->comm));
  if (failed_rank == INT_MAX) return 0;
  context->error = context->pending_error;
  context->pending_error.code = 0;
  PetscCallMPI(MPI_Bcast(&context->error, sizeof context->error, MPI_BYTE, failed_rank, context->comm));
  context->error.is_collective = true;
  return context->error.code;
}

void abort_call(AmmonContext *context, PetscErrorCode code, const char *format, ...) {
  va_list arguments;
  va_start(arguments);
  format_error(&context->error, code, false, format, arguments);
  va_end(arguments);
  if (context->rank_count == 1 && context->frame) longjmp(context->frame->unwind_target, 1);
  abort_job(context);
}

void abort_job(const AmmonContext *context) {
  fprintf(stderr, "ammon: %s\n", context->error.message);
  MPI_Abort(context->comm, EXIT_FAILURE);
  _Exit(EXIT_FAILURE);
}

void ammon_refuse(AmmonVerdict *verdict, const char *key, const char *format, ...) {
  if (verdict->key) return;
  verdict->key = key;
  va_list arguments;
  va_start(arguments);
  vsnprintf(verdict->reason, sizeof verdict->reason, format, arguments);
  va_end(arguments);
}
