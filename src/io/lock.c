#include "io/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The open descriptor keeps the inode from being reused.
bool is_lock_current(const char *path, int descriptor) {
  struct stat descriptor_status, path_status;
  return !fstat(descriptor, &descriptor_status) && !stat(path, &path_status) &&
         descriptor_status.st_ino == path_status.st_ino;
}

// With fcntl, since flock excludes only the jobs of one node on GPFS.
static int try_lock(const char *path, int *descriptor) {
  *descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (*descriptor < 0) return errno;
  if (!getenv("AMMON_NO_LOCK") && fcntl(*descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}))
    return errno == EAGAIN || errno == EACCES ? EWOULDBLOCK : ENOLCK;
  return is_lock_current(path, *descriptor) ? 0 : EWOULDBLOCK;
}

static const char *get_slurm_variable(const char *name, const char *default_text) {
  const char *text = getenv(name);
  return text ? text : default_text;
}

// The file holds "RESTART_COUNT JOB_ID CLUSTER". A file server can keep the lock of a node that has crashed, so a job
// replaces the lock that it took before it was requeued.
int lock_acquire(const char *path, int *descriptor, long *holder_job_id) {
  char own_record[256], holder_record[sizeof own_record] = "", *own_job = nullptr, *holder_job = nullptr;
  snprintf(own_record, sizeof own_record, "%s %s %s\n", get_slurm_variable("SLURM_RESTART_COUNT", "0"),
           get_slurm_variable("SLURM_JOB_ID", "0"), get_slurm_variable("SLURM_CLUSTER_NAME", ""));
  int error_number = try_lock(path, descriptor);
  if (error_number == EWOULDBLOCK && read(*descriptor, holder_record, sizeof holder_record - 1) > 0) {
    bool is_later_start = strtol(own_record, &own_job, 10) > strtol(holder_record, &holder_job, 10);
    *holder_job_id = strtol(holder_job, nullptr, 10);
    if (is_later_start && *holder_job_id && !strcmp(own_job, holder_job) && !unlink(path)) {
      close(*descriptor);
      error_number = try_lock(path, descriptor);
    }
  }
  if (error_number) return error_number;
  // Without the record the lock still holds, and a full disk is reported by the next write.
  if (!ftruncate(*descriptor, 0) && getenv("SLURM_JOB_ID") && write(*descriptor, own_record, strlen(own_record)) > 0)
    fsync(*descriptor);
  return 0;
}

// Closing alone would leave the lock to a forked child, which shares it.
void lock_release(int descriptor) {
  fcntl(descriptor, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
  close(descriptor);
}
