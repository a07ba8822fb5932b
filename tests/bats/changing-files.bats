# Files that are cut or overwritten while a tool reads them.
load common
load elf

# Records far more output than a pipe holds, in $1, and the same under another name in $2.
record_twice() {
  needs_perf_events
  gcc -O1 -x c - -o first <<'SOURCE'
#include <sys/mman.h>
int main(void) {
  char* pages = mmap(0, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 40000; i++) *pages = 1, madvise(pages, 4096, MADV_DONTNEED);
}
SOURCE
  pcap-rec -q -N -e page-faults:u -c 1 --call-graph fp -o "$1" -- ./first
  pcap-rec -q -N -e minor-faults:u -c 1 --call-graph fp -o "$2" -- ./first
}

# Reads stdin up to the first sample, and no further.
await_samples() {
  local line
  while read -r line; do [[ $line != *'"type":"sample"'* ]] || return 0; done
  return 1
}

# decode_during COMMAND...: runs it while the decoder waits for its reader, and sets $status.
decode_during() {
  status=0
  pevt-decode read.data 2>log | { await_samples && "$@" && cat >rest; } || status=$?
}

@test "a recording that is cut or overwritten while it is read is damaged from there on" {
  record_twice a.data b.data
  pevt-decode a.data | sort >whole
  for change in "truncate -s 0" "truncate -s 2000000" "cp b.data"; do
    cp a.data read.data
    read -ra command <<<"$change"
    decode_during "${command[@]}" read.data
    [[ $status == 3 ]]
    [[ $(grep -c 'cut or overwritten while it was being read' log) == 1 ]]
    grep -q '"sample"' rest
    grep '"sample"' rest | sort | comm -23 - whole | expect_nothing
  done
}

@test "a recording that only grows while it is read is whole" {
  record_twice read.data more.data
  decode_during dd if=more.data of=read.data oflag=append conv=notrunc status=none
  [[ $status == 0 ]]
}
