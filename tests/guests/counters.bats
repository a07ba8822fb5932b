#!/usr/bin/env bats
# The recorder on the emulated cycle counters of arm64.

load ../bats/common

# record OPTION...: writes ./named.
record() {
  pcap-rec -N --call-graph fp -o out.data "$@" -- subject spin 300 2>said
  psym --no-inline out.data >named
}

samples_hold() {
  jq -se "map(select(.type == \"sample\")) | length > 5 and ($1)" named
}

# bats test_tags=arm64
@test "the default event is cycles, and no sample predates the command's name or code" {
  record -F 199
  samples_hold 'all(.event == "cycles" and .comm == "subject" and .stack[0].why != "no-map")'
  run ! grep multiplexed said
}

# bats test_tags=arm64
@test "-c and modifiers hold for each member of a group" {
  record -e '{cycles,cycles/name=second/}:u' -c 5000000
  samples_hold 'all(.period == 5000000) and any(.event == "second")'
  run ! grep multiplexed said
  # A counter's interrupt can come after the CPU has changed its mode, so the counts are the evidence.
  record -e cycles:u,cycles:k -c 1000000
  samples_hold 'any(.event == "cycles:k") and (map(select(.event == "cycles:u")) | length) > length / 2'
}

# bats test_tags=arm64
@test ":P says which precision it got" {
  record -e cycles:uP -F 199
  grep 'has precision [0-3] of 3' said
  samples_hold 'any(.stack[0].sym == "spin")'
}

# bats test_tags=arm64
@test "more events than counters are said to be multiplexed" {
  record -e "cycles$(printf ',cycles/name=c%s/' {1..13})" -c 20000000
  grep 'was multiplexed' said
  pfold --top -e cycles named | grep multiplexed
}
