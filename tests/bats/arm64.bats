#!/usr/bin/env bats
# Recordings from an arm64 machine, unwound on this one. tests/recordings/make-arm64 makes them.

load common

setup_file() {
  tar -xf "$ROOT/tests/recordings/arm64.tar.xz" -C "$BATS_FILE_TMPDIR"
}

# stacks_of RECORDING: writes ./stacks, the stacks that end in a loop, without their weights.
stacks_of() {
  psym --symfs "$BATS_FILE_TMPDIR" "$BATS_FILE_TMPDIR/$1" | pfold --weight samples >folded
  sed -E 's/^[^;]*;//; s/ [0-9]+$//' folded | grep -E '(leaf|caller|in_library)$' | sort >stacks
}

# true_stacks SIGNAL_FRAMES [STACK...]
true_stacks() {
  printf '_start;main;%s\n' caller 'caller;leaf' 'large;leaf' 'variable;leaf' 'aligned;leaf' \
    'recurse;recurse;recurse;recurse;recurse;leaf' 'through_plt;in_library' \
    "signalled;$1;restorer;handler;leaf" "${@:2}" | sort
}

@test "stack copies give every caller, whatever built the frames and whichever key signed them" {
  for recording in {gcc,a-key,b-key,clang}.dwarf; do
    stacks_of "$recording"
    true_stacks interrupted 'larger_than_copy;leaf' | diff - stacks
  done
}

@test "without frame pointers, and without unwind tables too, only the copy's end cuts a stack" {
  for recording in {no-pointers,no-tables}.dwarf b-key.perf-dwarf; do
    stacks_of "$recording"
    grep -x '\[truncated\];.*larger_than_copy;leaf' stacks
    true_stacks interrupted | diff - <(grep -v larger_than_copy stacks)
  done
}

@test "the link register completes chains, ours and perf's, and a gap marks what a signal hides" {
  for recording in {gcc,b-key,clang}.fp b-key.perf-fp; do
    stacks_of "$recording"
    true_stacks '[gap]' 'larger_than_copy;leaf' | diff - stacks
  done
}

@test "a blocked function without a frame has its caller, though the link register is not known" {
  for recording in {gcc,clang}.waits; do
    psym --symfs "$BATS_FILE_TMPDIR" "$BATS_FILE_TMPDIR/$recording" | pfold >folded
    grep -E ';_start;main;waiting;sleeper;asleep;.*\[blocked\] ' folded
  done
}
