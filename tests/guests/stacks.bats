#!/usr/bin/env bats
# Copying and trimming stacks. The programs run long, since starting one is slow under emulation.

load ../bats/common
load ../bats/recording

@test "a stack on the heap is whole, and neither its neighbour nor the environment gets out" {
  for case in 'thread:(clone3?|thread_start);start_thread;in_thread;spin' \
    'handler:;main;handler_on_heap;.*;in_handler;spin' 'coroutine:^[^;]*;[^;]*;in_coroutine;spin'; do
    TOKEN=tell-nobody pcap-rec -q -e cpu-clock:u -F 199 -- ./subject-fp "${case%%:*}" 500 >out.data
    fold_samples out.data
    share_at_least 90 "${case#*:}" <(grep ';spin' folded)
    run ! grep -qE 'precious|tell-nobody' out.data
    (($(stat -c %s out.data) < 20000 + 4096 * $(count_samples out.data)))
  done
}

@test "threads that never wake have their stacks" {
  start waiter idle 2 >ready
  eventually test -s ready
  pcap-rec -q --off-cpu -p $! -o out.data -- sleep 4
  psym --no-inline out.data | pfold >folded
  share_at_least 60 ';start_thread;wait_for_ever;.*pause;.*\[blocked\]$' folded
  share_at_least 30 ';_start;.*;main;wait_for_ever;.*pause;.*\[blocked\]$' folded
}
