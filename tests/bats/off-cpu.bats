#!/usr/bin/env bats
# Wall time, from recording to folded stacks, against a program that times itself.

load common
load recording

setup_file() {
  local source=$ROOT/tests/programs/waiter.c
  gcc -O2 -pthread -no-pie -o "$BATS_FILE_TMPDIR/subject" "$source"
  gcc -O2 -pthread -fno-omit-frame-pointer -o "$BATS_FILE_TMPDIR/subject-fp" "$source"
}

fold_wall() {
  psym --no-inline "$@" out.data | pfold >folded
}

# time_in REGEX: the nanoseconds of the folded stacks that match.
time_in() {
  PATTERN=$1 awk '$0 ~ ENVIRON["PATTERN"] { sum += $NF } END { printf "%.0f\n", sum }' folded
}

# is_near PERCENT NANOSECONDS REGEX
is_near() {
  local got
  got=$(time_in "$3")
  ((100 * got >= (100 - $1) * $2 && 100 * got <= (100 + $1) * $2)) && return
  echo "$3 has $got ns, not $2:"
  cat folded
  return 1
}

# Each function in ./truth has about the time that it measured.
agrees_with_truth() {
  local name
  [[ -s truth ]]
  while read -r name; do
    is_near 25 "$(awk -v name="$name" '$1 == name { sum += $2 } END { printf "%.0f", sum }' truth)" \
      "^subject.*;(main|start_thread);(.*;)?${name}[; ]"
  done < <(cut -d ' ' -f 1 truth | sort -u)
}

# record_truth env|as_nobody PROGRAM MODE: an ordinary user's rings overflow if the recorder is kept
# off its CPU for a moment, so a recording that says so is made again. No other failure is.
record_truth() {
  for _ in 1 2 3; do
    rm -f out.data
    "$1" ./pcap-rec --off-cpu -o out.data -- "${@:2}" 2>&1 >truth | tee messages
    if grep -q ' samples, 0 lost' messages; then return; fi
  done
  return 1
}

start_idle() {
  start "$@" >ready
  SUBJECT=$!
  eventually test -s ready
}

# each_thread_has_the_whole_time COUNT: that many threads of $SUBJECT waited for the same time, which
# is at least the 0.4 s of the recording.
each_thread_has_the_whole_time() {
  psym out.data | jq -c "select(.type == \"sample\" and .pid == $SUBJECT)" >samples
  jq -se "group_by(.tid) | map(map(.period) | add) | length == $1 and min >= 4e8 and max == min" samples
  pfold samples >folded
  share_at_least 99 ';wait_for_ever;.*;\[blocked\]$' folded
}

@test "each wait is charged to its own stack, and a thread's time is its lifetime" {
  needs_perf_events kernel
  pcap-rec --off-cpu -o out.data -- ./subject-fp phases >truth
  fold_wall
  agrees_with_truth
  is_near 25 300000000 ';long_wait;epoll_wait;.*;do_syscall_64;.*;\[blocked\] '
  time_in ';compute;(.*;)?\[blocked\] ' | expect 0
  psym --no-inline --merge out.data | pfold | diff - folded
  pevt-decode out.data | psym --no-inline | pfold | diff - folded

  pevt-decode out.data | jq -s 'map(select(.type == "comm"))[0] as $exec |
    map(select(.type == "exit" and .tid == $exec.tid))[0] | [.tid, .time - $exec.time]' >life
  psym out.data | pfold --tid "$(jq '.[0]' life)" >folded
  is_near 1 "$(jq '.[1]' life)" .
}

@test "an ordinary user gets the same, with frame pointers or without" {
  needs_nobody
  cp "$BATS_FILE_TMPDIR/subject-fp" .
  for program in subject subject-fp; do
    record_truth as_nobody "./$program" phases
    fold_wall
    agrees_with_truth
  done
}

@test "a wait that the user may not look at is kept as unknown, with the reason" {
  needs_nobody
  as_nobody ./pcap-rec --off-cpu -o out.data -- ./subject private >truth 2>messages
  grep -q 'cannot see where thread .*ptrace_scope' messages
  fold_wall
  (($(time_in '^subject;\[unknown\];\[') > 290000000))
}

@test "threads that share a CPU are runnable" {
  needs_nobody
  for user in env as_nobody; do
    record_truth "$user" ./subject rivals
    fold_wall
    agrees_with_truth
    (($(time_in ';compute;(.*;)?\[runnable\] ') > 150000000))
  done
}

# bats test_tags=plain
@test "a storm of switches costs a record each, and no stack" {
  needs_nobody
  as_nobody ./pcap-rec --off-cpu -o out.data -- ./subject storm 50000 >truth 2>messages
  fold_wall
  (($(time_in ';p[io]ng;pass_bytes;[^;]*read;\[blocked\] ') > 0))
  samples=$(sed -n 's/^pcap-rec: \([0-9]*\) samples.*/\1/p' messages)
  ((samples < 10000 && $(stat -c %s out.data) < 15000000))
}

@test "threads that never wake count, with -p and -t" {
  start_idle ./subject-fp idle 20
  pcap-rec --off-cpu -o out.data -p "$SUBJECT" --duration 0.4
  each_thread_has_the_whole_time 21
  pcap-rec --off-cpu -o out.data -t "$SUBJECT" --duration 0.4
  each_thread_has_the_whole_time 1
}

@test "they count with -a, -C and -G too" {
  needs_root
  local mount
  mount=$(findmnt -nfo TARGET -t cgroup -O perf_event || findmnt -nfo TARGET -t cgroup2)
  CGROUP=$(mktemp -d -p "$mount")
  start_idle taskset -c 0 ./subject idle 2
  echo "$SUBJECT" >"$CGROUP/cgroup.procs"
  # The switches of other tests can flood a recording of the whole machine.
  record_whole() {
    pcap-rec --off-cpu -N -F 199 -o out.data "$1" --duration 1 2>said && ! grep -q 'were lost' said
  }
  for target in -a -C0 "-G${CGROUP##*/}"; do
    eventually record_whole "$target"
    pevt-decode out.data | grep -E "\"pid\":(-1|0|$SUBJECT),|\"type\":\"(header|feature|attr|end)\"" >own
    mv own out.data
    each_thread_has_the_whole_time 3
    jq -se --arg name "${CGROUP##*/}" 'all(.cgroup_path | endswith($name))' samples
  done
}

@test "a wait goes on in each piece, and after a delay" {
  start_idle ./subject idle 2
  pcap-rec --off-cpu -o piece --switch-output 1s -p "$SUBJECT" --duration 1.6
  pieces=(piece.*)
  ((${#pieces[@]} == 2))
  for piece in "${pieces[@]}"; do
    mv "$piece" out.data
    each_thread_has_the_whole_time 3
  done
  pcap-rec --off-cpu -o out.data -D 300 --duration 1 -- ./subject idle 2 >ready
  psym out.data | pfold >folded
  share_at_least 90 ';wait_for_ever;.*;\[blocked\]$' folded
}

@test "a live pipe shows a wait while it lasts" {
  start_idle ./subject idle 0
  mkfifo frames
  start pcap-rec --off-cpu -p "$SUBJECT" -o frames
  start psym frames >live
  eventually grep -q '"state":"blocked".*"wait_for_ever"' live
}

@test "perf reads the stream, and --switch-events adds no waits" {
  needs perf
  pcap-rec --off-cpu -o out.data -- ./subject rivals >truth
  perf script -i out.data -F event,ip,sym --show-switch-events >text
  grep -q 'PERF_RECORD_SWITCH OUT preempt' text
  grep -q ' compute$' text

  pcap-rec --switch-events -e cpu-clock -o out.data -- sleep 0.05
  psym out.data | jq -se 'any(.type == "switch") and all(.event != "off-cpu")'
}

@test "perf's recordings with a stack at each switch give the same view" {
  needs perf
  needs_perf_events kernel
  for event in sched:sched_switch context-switches/period=1/; do
    perf record -q --no-bpf-event -e cpu-clock/freq=997/ -e "$event" --switch-events -m 2048 \
      --call-graph dwarf -o out.data ./subject phases >truth
    fold_wall
    agrees_with_truth
  done
}

@test "both layouts of perf record --off-cpu are read" {
  gcc -O0 -pthread -no-pie -o subject "$ROOT/tests/programs/waiter.c"
  objdump -d subject >code
  after_call_to() { grep -A1 "call.*<$1[@>]" code | awk -F: 'END { print $1 }'; }
  for layout in old new; do
    "$ROOT/tests/programs/perf_off_cpu.py" $layout subject "$(after_call_to long_wait)" \
      "$(after_call_to epoll_wait)" >out.data
    fold_wall --symfs /
    grep -o 'main;.*' folded | expect $'main;long_wait 1000000\nmain;long_wait;[blocked] 3000000000'
  done
  psym out.data | jq -c 'select(.state) | [.pid, .tid, .time, .period]' |
    expect $'[10,11,3000000000,2000000000]\n[10,11,null,1000000000]'
}
