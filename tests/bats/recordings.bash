# Recordings for tests of the decoder: those of the tests' own builder, and fresh ones from perf.

# For setup_file. The built recordings are then in $BUILT.
build_recordings() {
  export BUILT=$BATS_FILE_TMPDIR/built
  local writer
  writer=$(compiled write_recordings.cpp -std=c++20 -iquote "$ROOT/libstream" -iquote "$ROOT/tests" -lzstd)
  mkdir "$BUILT"
  (cd "$BUILT" && "$writer")
}

# record_family PERF_RECORD_OPTION...: to perf.data, unless they say otherwise.
record_family() {
  needs perf
  needs_perf_events
  gcc -O0 -g "$ROOT/tests/programs/family.c" -o family
  perf record -q --no-bpf-event -o perf.data "$@" ./family
}

record_clock() {
  record_family -e cpu-clock:u -F 500 --user-callchains "$@"
}

record_tracepoints() {
  needs perf
  local events=sched:sched_switch,sched:sched_process_exec,raw_syscalls:sys_enter
  perf record -q -e "$events" -o probe.data true 2>/dev/null || skip "tracepoints are not allowed"
  record_family -e "$events" "$@"
}
