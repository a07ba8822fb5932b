// Loads a BPF program called "counter", says so, and has the kernel run it for up to a minute. The
// program is attached to nothing.
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
  static const struct bpf_insn kCountTo2000[] = {
      {.code = BPF_ALU64 | BPF_MOV | BPF_K},
      {.code = BPF_ALU64 | BPF_ADD | BPF_K, .imm = 1},
      {.code = BPF_JMP | BPF_JLT | BPF_K, .off = -2, .imm = 2000},
      {.code = BPF_JMP | BPF_EXIT},
  };
  static union bpf_attr load = {
      .prog_type = BPF_PROG_TYPE_SOCKET_FILTER, .insn_cnt = 4, .prog_name = "counter"};
  load.insns = (uintptr_t)kCountTo2000;
  load.license = (uintptr_t) "";
  const int program = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof load);
  if (program < 0) {
    perror("cannot load the program");
    return 1;
  }
  puts("loaded");
  fflush(stdout);

  static char packet[64];
  static union bpf_attr run;
  run.test.prog_fd = program;
  run.test.data_in = (uintptr_t)packet;
  run.test.data_size_in = sizeof packet;
  run.test.repeat = 1000;
  alarm(60);
  while (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof run) == 0) {
  }
  return 1;
}
