// An exclusive lock on a file, between jobs on any nodes. Its functions are local.
#ifndef AMMON_LOCK_H
#define AMMON_LOCK_H

// Opens `path` as *descriptor, which holds the lock until lock_release. Returns 0; EWOULDBLOCK, with the SLURM job ID
// of the holder or 0; ENOLCK if the file system has no locks; or another errno.
int lock_acquire(const char *path, int *descriptor, long *holder_job_id);
void lock_release(int descriptor);

// False if the file was removed or replaced since it was locked.
bool is_lock_current(const char *path, int descriptor);

#endif
