#!/usr/bin/env bats
# The recorder and psym on an arm64 machine, on its cycle counter.

load ../bats/common
load ../bats/recording

@test "the kernel is named, though it has no _text, and so are the vDSO and the callers of both" {
  run ! grep -q ' _text$' /proc/kallsyms
  pcap-rec -q -F 249 -o out.data -- dd if=/dev/zero of=/dev/null bs=64k count=20000 status=none
  fold_samples out.data
  grep -E ';__libc_start_main;.*;read;.*;el0_svc;' folded
  pcap-rec -q -e cycles -F 499 -o out.data -- ./subject spin 1000
  fold_samples out.data
  grep -E ';main;spin;.*clock_gettime;__kernel_clock_gettime' folded
}

@test "Go's stacks are whole, from copies and from chains" {
  for mode in dwarf,8192 fp; do
    pcap-rec -q -e cycles:u -F 249 --call-graph "$mode" -o out.data -- goroutines
    fold_samples out.data
    for leaf in frameless framed; do
      share_at_least 5 ";runtime.main;main.main;main.caller;main.$leaf\$" folded
      share_at_least 5 ";main.outer$(printf ';main.deep%.0s' {1..20});main.caller;main.$leaf\$" folded
    done
  done
}

@test "waits have whole stacks" {
  pcap-rec -q --off-cpu -F 99 -o out.data -- waiter phases
  psym --no-inline out.data | pfold >folded
  # vfork has no frame, and its caller is in a register that a blocked thread does not show.
  for place in 'short_sleeps;usleep' '(wait_for_vfork|\[gap\]);vfork'; do
    share_at_least 1 "^waiter;_start;.*;main;$place;.*\[blocked\]\$" folded
  done
}
