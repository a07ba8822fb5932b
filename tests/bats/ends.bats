#!/usr/bin/env bats
# A stream that was cut must not look whole, and psym's output must be fit to share.

load common
load streams

setup() {
  enter_scratch
  needs_perf_events
  APP=$(compiled shares.c -O1 -g -fno-omit-frame-pointer)
}

@test "a recording without its closing frame is damaged, up to the last stage" {
  pcap-rec -q -o whole.data -- "$APP"
  psym whole.data | pfold >want
  head -c -32 whole.data >cut.data
  run -3 --separate-stderr psym cut.data -o named
  [[ ${stderr-} == *'stops before its end'* ]]
  run -3 --separate-stderr pfold named
  grep -v '^#' <<<"$output" | diff want -
  cat whole.data whole.data | psym >/dev/null
  cat cut.data whole.data >both.data
  run -3 psym both.data -o named
}

@test "NDJSON that lacks its end is damaged, and says so once" {
  pcap-rec -q -- "$APP" | psym >whole
  head -n -1 whole >short
  for tool in pfold pscript psym; do run -3 $tool short; done
  run -3 pfold short whole
  run -3 psym short -o again
  run -3 --separate-stderr pfold again
  grep -c 'is damaged' <<<"${stderr-}" | expect 1
}

@test "choosing, joining and splitting lines leaves a stream whole" {
  pcap-rec -q -- "$APP" | psym >whole
  grep -F '"sym":"main"' whole | psym | pfold
  jq -c 'select(.type != "mmap2")' whole | pfold
  cat whole whole | pfold
  split -n l/3 whole part.
  pfold part.* | expect "$(pfold whole)"
  sed 's/,"has_end":true//; $d' whole | pfold
}

@test "a killed psym and a full disk are noticed by the next reader" {
  pcap-rec -q -o a.data -- "$APP"
  mkfifo slow
  psym --merge <slow >killed 3>&- &
  exec 4>slow
  head -c -32 a.data >&4
  eventually test -s killed
  kill -KILL $!
  exec 4>&-
  run -3 pfold killed
  run -1 bash -c 'ulimit -f 4; psym a.data -o full'
  run -3 pfold full
}

@test "an input that cannot be read costs nothing of the others" {
  pcap-rec -q -o a.data -- "$APP"
  psym a.data | pfold >want
  printf '\0\1\2' >junk
  for inputs in 'a.data missing' 'missing a.data' 'a.data junk'; do
    # shellcheck disable=SC2086 # the inputs are words
    run -1 psym $inputs -o named
    run -3 --separate-stderr pfold named
    grep -v '^#' <<<"$output" | diff want -
  done
  run -1 --separate-stderr pfold want missing
  grep -v '^#' <<<"$output" | diff want -
  echo precious >kept
  run -1 psym missing junk -o kept
  expect precious <kept
}

@test "a command's arguments are not recorded, and its name is" {
  pcap-rec -q -o a.data -- sh -c : --password=swordfish
  run -1 grep -c swordfish a.data
  psym a.data | jq -r 'select(.name == "command").value' | expect sh
}

@test "psym keeps perf's command line out unless asked" {
  needs perf
  perf record -q -N --no-bpf-event -e cpu-clock:u -o p.data sh -c : --password=swordfish
  psym p.data >named
  run -1 grep -c swordfish named
  jq -r 'select(.name == "command").value' named | expect sh
  psym --cmdline p.data | grep -c swordfish
  pevt-decode p.data | grep -c swordfish
}

@test "psym keeps maps of data only for samples that have data addresses" {
  stream() {
    echo "{\"type\":\"attr\",\"event\":\"e\",\"sample_type\":[\"$1\"]}"
    echo '{"type":"mmap2","pid":7,"start":"0x1000","len":4096,"prot":"r--p","data":true,"path":"/diary"}'
    echo '{"type":"mmap2","pid":7,"start":"0x3000","len":4096,"prot":"r-xp","path":"/code"}'
  }
  paths() { jq -r '.path // empty' | xargs; }
  stream ip | psym | paths | expect /code
  stream addr | psym | paths | expect '/diary /code'
  stream addr | psym --merge | paths | expect /code
}

@test "a file that gets registers is private" {
  umask 022
  sample main '{addr: "0x10", regs: {abi: "x86_64", ax: "0x5ec2e7"}}' >in
  psym in >named
  pscript -F +uregs in >text
  pscript in >plain
  pfold in >folded
  stat -c %a named text plain folded | xargs | expect '600 600 644 644'
}

@test "registers and data files that perf records unasked with stack copies stay out of psym's output" {
  needs perf
  needs_perf_events
  gcc -x c - -o mapper <<'SOURCE'
#include <fcntl.h>
#include <sys/mman.h>
int main(void) { return *(char*)mmap(0, 1, PROT_READ, MAP_PRIVATE, open("payroll", O_RDONLY), 0) != 'x'; }
SOURCE
  echo x >payroll
  record=(perf record -q -N --no-bpf-event -e page-faults:u -c 1 --call-graph dwarf -o perf.data)
  "${record[@]}" ./mapper -std=c++20 -pthread -d
  pevt-decode perf.data >decoded
  grep -q payroll decoded
  psym perf.data >named
  grep -q '"sym":"main"' named
  run ! grep -qE 'payroll|"regs"' named
  psym decoded | cmp - named
  for asked in -d -Td --data; do
    "${record[@]}" "$asked" ./mapper
    psym perf.data >named
    grep -q payroll named
    grep -q '"regs"' named
  done
  mkdir out
  "${record[@]}" -o out/mapper -d ./mapper
  psym out/mapper | grep -c payroll
}
