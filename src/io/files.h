// Plain files. Every function is collective, and gives all ranks the same result.
#ifndef AMMON_FILES_H
#define AMMON_FILES_H

#include "base/context.h"

bool file_exists(AmmonContext *context, const char *path);
bool is_same_file(AmmonContext *context, const char *path, const char *other_path);

// Rank 0 reads, and all ranks get the text, followed by a zero byte.
[[nodiscard]] PetscErrorCode file_read(AmmonPool *pool, const char *path, size_t max_size, const char **text,
                                       size_t *size);

// Atomic: the file appears whole or not at all.
[[nodiscard]] PetscErrorCode file_write(AmmonContext *context, const char *path, const char *text);

// Creates the parent directories too. Returns 0, or errno.
[[nodiscard]] int directory_create(AmmonContext *context, const char *path);

// Renames a file that all ranks have closed, once its contents are on disk.
[[nodiscard]] PetscErrorCode file_commit(AmmonContext *context, const char *temporary_path, const char *path);

// The checksum covers all of a file's bytes and follows them, where HDF5 ignores it. It is verified before HDF5 opens
// the file, since corruption can crash that library. Each rank reads a part.
[[nodiscard]] PetscErrorCode file_append_checksum(AmmonContext *context, const char *path);
bool file_verify_checksum(AmmonContext *context, const char *path);

#endif
