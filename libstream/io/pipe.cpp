#include "io/pipe.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace perfpipe::io {
namespace {

// The lock is on a byte that no other program has a reason to lock.
struct flock promise(short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = 0x7065726670697065;  // "perfpipe"
  lock.l_len = 1;
  return lock;
}

}  // namespace

void enlarge_pipe(int fd) {
  const int size = fcntl(fd, F_GETPIPE_SZ);
  if (size > 0 && std::cmp_less(size, kPipeSize)) fcntl(fd, F_SETPIPE_SZ, int{kPipeSize});
}

void promise_to_copy(int pipe) {
  const struct flock lock = promise(F_RDLCK);
  fcntl(pipe, F_SETLK, &lock);
}

bool may_lend_to(int pipe) {
  const int size = fcntl(pipe, F_GETPIPE_SZ);
  struct flock rival = promise(F_WRLCK);
  return size > 0 && std::cmp_less_equal(size, kPipeSize) && fcntl(pipe, F_GETLK, &rival) == 0 &&
         rival.l_type == F_RDLCK && rival.l_start == promise(F_RDLCK).l_start;
}

size_t lend(int pipe, Bytes bytes) {
  size_t lent = 0;
  while (lent < bytes.size()) {
    const iovec rest{const_cast<char*>(&bytes[lent]), bytes.size() - lent};
    const ssize_t size = TEMP_FAILURE_RETRY(vmsplice(pipe, &rest, 1, 0));
    if (size <= 0) break;
    lent += size;
  }
  return lent;
}

}  // namespace perfpipe::io
