// The report of `ammon check`.
#ifndef AMMON_SIZE_REPORT_H
#define AMMON_SIZE_REPORT_H

#include "ammon.h"

// As ammon_print_size. It validates every run of a sweep.
[[nodiscard]] PetscErrorCode print_size_report(const AmmonInput *input, int rank_count, FILE *stream);

#endif
