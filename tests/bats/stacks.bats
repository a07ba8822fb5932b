#!/usr/bin/env bats
# psym against programs whose true stacks are known.

load common

PROGRAMS=$BATS_TEST_DIRNAME/../programs/stacks

setup() {
  enter_scratch
  needs_perf_events
}

# build SOURCE [FLAG...]
build() {
  "${CC:-gcc}" -O1 "${@:2}" "$PROGRAMS/$1" -o app
}

# profile [OPTION...] -- COMMAND: leaves perf.data, named.ndjson, summary and folded.
profile() {
  pcap-rec -e cpu-clock:u -o perf.data "$@" 2>recorder.log
  name_and_fold
}

name_and_fold() {
  psym perf.data >named.ndjson 2>summary
  pfold --weight samples --annotate named.ndjson >folded
}

# bats test_tags=threads
@test "a program without frame pointers has whole stacks by default" {
  build nested.c
  pcap-rec -- ./app | psym | pfold >folded
  share_at_least 70 '^app;_start;.*;main;first;second;worker' folded
}

@test "static binaries, .debug_frame alone and lld's layout unwind too" {
  for flags in -static "-g -fno-asynchronous-unwind-tables" -fuse-ld=lld "-no-pie -Wl,--no-eh-frame-hdr"; do
    # shellcheck disable=SC2086
    build nested.c $flags
    profile -- ./app
    share_at_least 80 '^app;_start;.*;main;first;second;worker$' folded
  done
}

@test "perf's own recordings give the same stacks, in both modes and both containers" {
  needs perf
  build nested.c -fno-omit-frame-pointer
  for mode in fp dwarf; do
    perf record -q --no-bpf-event -e cpu-clock:u -F 999 --call-graph $mode -o perf.data ./app
    name_and_fold
    share_at_least 80 ';main;first;second;worker$' folded
  done
  perf record -q --no-bpf-event -e cpu-clock:u -F 999 -g -o - ./app | psym | pfold >folded
  share_at_least 80 ';main;first;second;worker$' folded
}

@test "symbol and offset agree with objdump, and the build id with readelf" {
  build nested.c -no-pie
  profile -- ./app
  objdump -d --prefix-addresses app >disassembly
  jq -r '.stack[]? | select(.dso == $app and .sym) | "\(.ip) \(.sym) \(.off)"' \
    --arg app "$PWD/app" named.ndjson | sort -u >frames
  [ "$(wc -l <frames)" -ge 4 ]
  while read -r ip sym off; do
    grep -qF "$(printf '%016x <%s+0x%x>' "$ip" "$sym" "$off" | sed 's/+0x0>/>/')" disassembly
  done <frames
  id=$(readelf -n app | sed -n 's/.*Build ID: //p')
  [ "$(jq -r '.stack[0]? | select(.sym == "worker").build_id' named.ndjson | sort -u)" = "$id" ]
}

@test "raw frames, NDJSON and psym's own output all give one result, merged or not" {
  build recurse.c -g -fno-omit-frame-pointer
  for mode in dwarf fp; do
    pcap-rec --call-graph $mode -o perf.data -- ./app 20 4000
    name_and_fold
    pevt-decode perf.data | psym | cmp - named.ndjson
    psym named.ndjson | cmp - named.ndjson
    psym --merge perf.data >merged.ndjson
    pevt-decode perf.data | psym --merge | cmp - merged.ndjson
    pfold --weight samples --annotate merged.ndjson | cmp - folded
    psym --merge named.ndjson | pfold --weight samples --annotate | cmp - folded
    [ "$(grep -c '"sample"' merged.ndjson)" -lt "$(grep -c '"sample"' named.ndjson)" ]
    run -1 grep -q '"user_stack"\|"callchain":' named.ndjson
  done
}

@test "a stack past the copy goes on by frame pointer, at its true depth" {
  build recurse.c -fno-omit-frame-pointer
  profile -- ./app 30 3000
  share_at_least 80 "^app;[^[]*main;$(printf 'down;%.0s' {1..30})bottom$" folded
}

@test "a stack that cannot be finished is marked, counted and fails --strict" {
  build recurse.c
  profile -- ./app 300 3000
  share_at_least 80 '^app;\[truncated\];(down;)+bottom$' folded
  grep -q 'are cut' summary
  run -1 psym --strict -o /dev/null perf.data

  build recurse.c -fno-omit-frame-pointer
  profile --call-graph fp -- ./app "$(($(cat /proc/sys/kernel/perf_event_max_stack) + 9))" 8
  share_at_least 80 '^app;\[truncated\];(down;)+bottom$' folded
  grep -q 'perf_event_max_stack' summary
}

@test "whole, named stacks pass --strict in silence" {
  build nested.c
  profile -- ./app
  jq -c 'select(.stack[0].sym == "worker")' named.ndjson >worker.ndjson
  run -0 psym --strict -o /dev/null worker.ndjson
  [ -z "$output" ]
}

@test "frame-pointer chains through code without frame pointers are reported" {
  build nested.c -fomit-frame-pointer
  profile --call-graph fp -- ./app
  grep -q '/app.*-fno-omit-frame-pointer' summary
}

@test "signal frames, final calls and CFA expressions" {
  needs_x86 "the program has x86 code"
  build odd_frames.c
  profile -- ./app signal
  share_at_least 80 '^app;_start;.*;main;faults;[^;]+;on_signal;worker$' folded
  profile -- ./app noreturn
  share_at_least 80 '^app;_start;.*;main;ends_in_call;never_returns;worker$' folded
  profile -- ./app realigned
  share_at_least 80 '^app;_start;.*;main;realigned;worker$' folded
}

# bats test_tags=threads
@test "generated code is crossed by frame pointer, and named from a perf map that is gone" {
  needs_x86 "the program has x86 code"
  build odd_frames.c
  pcap-rec -e cpu-clock:u -o perf.data -- ./app listed 2>recorder.log
  rm "$(grep '^/tmp/perf-' recorder.log)"
  name_and_fold
  share_at_least 80 '^app;_start;.*;main;generate;made at run time_\[j\];worker$' folded

  profile -- ./app unlisted
  share_at_least 80 ';main;generate;\[anon\][^;]*;worker$' folded
  grep -q no-jit-map summary
}

@test "node's functions are named from its perf map and from its jitdump" {
  needs node
  for flag in --perf-basic-prof --perf-prof; do
    profile -- node $flag --no-turbo-inlining --interpreted-frames-native-stack "$PROGRAMS/hot.js"
    rm -f "/tmp/perf-$(jq 'select(.type == "sample").pid' named.ndjson | sort -u).map"
    share_at_least 40 'outer[^;]*;[^;]*inner[^;]*_\[j\]$' folded
  done
}

@test "stripped Go keeps the caller of a function that has no frame" {
  needs go
  GOCACHE=$PWD/go-cache go build -ldflags='-s -w' -o app "$PROGRAMS/frameless.go"
  profile -- ./app
  share_at_least 80 '^app;runtime.goexit;runtime.main;main.main;main.caller;main.frameless$' folded
}

@test "each process is named by its own maps, across fork and exec" {
  build nested.c -no-pie -DWORKER=in_one && mv app one
  build nested.c -no-pie -DWORKER=in_two && mv app two
  profile -- sh -c './one & exec ./two'
  share_at_least 5 '^one;.*;in_one$' folded
  share_at_least 5 '^two;.*;in_two$' folded
  run -1 grep -E '^one.*in_two|^two.*in_one' folded
}

@test "a file replaced while perf recorded it lends no names to its predecessor" {
  needs perf
  build nested.c -DWORKER=successor && mv app next
  build nested.c -DWORKER=original
  perf record -q --no-bpf-event -e cpu-clock:u -F 999 -o perf.data \
    sh -c './app; cp next copy; mv copy app; cp next other; ./other'
  name_and_fold
  share_at_least 5 '^app;\[app\]$' folded
  run -1 grep '^app;.*successor' folded
}

@test "a second run names what has become nameable" {
  build nested.c -g
  id=$(readelf -n app | sed -n 's/.*Build ID: //p')
  mkdir -p "debug/.build-id/${id:0:2}"
  objcopy --only-keep-debug app "debug/.build-id/${id:0:2}/${id:2}.debug"
  strip app
  profile -- ./app
  grep -q '/app.*(no-symbols).*--debug-dir' summary
  jq '.stack[]? | select((.sym or .why) | not)' named.ndjson | expect_nothing
  psym --debug-dir debug named.ndjson | cmp - <(psym --debug-dir debug perf.data)
  psym --debug-dir debug named.ndjson | pfold >folded
  share_at_least 80 ';main;first;second;worker$' folded
}

# bats test_tags=threads
@test "system calls are named from the running kernel" {
  needs_perf_events kernel
  pcap-rec -e cpu-clock -o perf.data -- dd if=/dev/zero of=/dev/null bs=64k count=50000
  grep -qv '^0* ' <(head -n 50 /proc/kallsyms) || skip "kernel addresses are hidden"
  name_and_fold
  share_at_least 30 ';[^;]*read[^;]*;.*vfs_read_\[k\]' folded
}

@test "--debug unwind shows each step and why it stopped" {
  build nested.c
  profile -- ./app
  run -0 psym --debug unwind -o /dev/null perf.data
  [[ $output == *"/app+0x"*": by rule"*"stopped: the root"* ]]
}
