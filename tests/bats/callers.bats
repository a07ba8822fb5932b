#!/usr/bin/env bats
# No false caller and no unmarked cut, in code that unwind tables do not see through.

load common

PROGRAMS=$BATS_TEST_DIRNAME/../programs/stacks
NEW_GO=$ROOT/build/peers/go/bin/go

setup() {
  enter_scratch
  needs_perf_events
  export GOCACHE=$BATS_SUITE_TMPDIR/go-cache
}

# build SOURCE [FLAG...]
build() {
  gcc -O2 "${@:2}" "$PROGRAMS/$1" -o app
}

# profile [OPTION...] -- COMMAND: leaves perf.data, named.ndjson, summary and folded.
profile() {
  pcap-rec -e cpu-clock:u -o perf.data "$@" >/dev/null 2>recorder.log
  name_and_fold perf.data
}

name_and_fold() {
  psym "$@" >named.ndjson 2>summary
  pfold --weight samples named.ndjson >folded
}

# at_least PERCENT REGEX: that many of the stacks match.
at_least() {
  share_at_least "$1" "$2" folded
}

# never REGEX: no stack matches.
never() {
  run -1 grep -E "$1" folded
}

# every_caller_calls RECORDING...
every_caller_calls() {
  psym --ids --no-inline "$@" 2>/dev/null | "$PROGRAMS/false_callers.py"
}

# share_of FUNCTION FILE: prints the whole percentage of the stacks that hold it.
share_of() {
  pfold --weight samples "$2" | awk -v name=";$1" '
    { total += $NF } index($0, name) { with += $NF } END { print int(100 * with / total) }'
}

# overwrite_section FILE SECTION BYTE
overwrite_section() {
  local offset
  offset=$(objdump -h "$1" | awk -v name="$2" '$2 == name { print $6 }')
  printf '%b' "$3" | dd of="$1" bs=1 seek=$((0x$offset)) conv=notrunc status=none
}

goroutines_are_whole() {
  at_least 10 ';main\.main;main\.trace;runtime\.Callers;runtime\.callers;runtime\.systemstack'
  at_least 10 ';main\.main;main\.clock;time\.Now;.*vdso'
  at_least 80 '^app;runtime\.(goexit|mcall|mstart)'
  never '^app;(\[truncated\];)?runtime\.newproc[;.]|^app;(runtime\.systemstack|time\.now)'
}

# bats test_tags=threads
@test "Go's stack switches lead back to the goroutine, with the shares of its own profiler" {
  needs go "$NEW_GO"
  for go in go "$NEW_GO"; do
    CGO_ENABLED=0 "$go" build -o app "$PROGRAMS/switches.go"
    pcap-rec -e cpu-clock -o perf.data -- ./app own.pprof
    name_and_fold perf.data
    goroutines_are_whole
    every_caller_calls perf.data
    for function in main.allocate runtime.mallocgc runtime.Callers main.clock; do
      difference=$(($(share_of $function named.ndjson) - $(share_of $function own.pprof)))
      ((${difference#-} <= 20))
    done

    profile --call-graph fp -- ./app
    goroutines_are_whole
    run -1 grep -E 'call-graph|frame-pointer' summary
  done
}

# bats test_tags=threads
@test "Go whose function table has an unknown layout is unwound and named by its DWARF" {
  needs go
  go build -o app "$PROGRAMS/switches.go"
  profile -- ./app
  # Go itself refuses to run with such a table.
  install -D app "changed$PWD/app"
  overwrite_section "changed$PWD/app" .gopclntab '\xe0'
  XDG_CACHE_HOME=$PWD/empty name_and_fold --symfs changed perf.data
  goroutines_are_whole
}

# bats test_tags=threads
@test "cgo is crossed both ways, in a stripped PIE that lld has linked" {
  needs go ld.lld
  go build -buildmode=pie -ldflags='-s -w -linkmode=external -extldflags=-fuse-ld=lld' -o app \
    "$PROGRAMS/through_c.go"
  profile -- ./app
  to_c=';main\.main;main\.toC;main\._Cfunc_in_c;runtime\.cgocall'
  at_least 5 "$to_c;runtime\.asmcgocall;\[app"
  at_least 5 "$to_c;\[gap\];runtime\.cgocallback;.*;main\.backInGo$"
  at_least 90 "$to_c;"
}

# bats test_tags=threads
@test "a fiber has no callers, and none are made up while it is switched to" {
  build leaps.c -fno-omit-frame-pointer -pthread
  for mode in fp dwarf; do
    profile --call-graph $mode -F 4000 -- ./app fiber
    at_least 10 '^app;(__start_context|\[libc[^;]*);fiber;worker$'
    never '(main|maker|scheduler);.*fiber|fiber;.*scheduler'
  done
  every_caller_calls perf.data
}

@test "longjmp is under the function that it lands in, with a gap" {
  build leaps.c
  profile -F 4000 -- ./app longjmp
  at_least 95 ';main;lands(;|$)'
  never 'truncated.*longjmp|lands;_+longjmp'
  every_caller_calls perf.data
}

@test "code with neither unwind tables nor frame pointers keeps its callers" {
  build nested.c -fno-asynchronous-unwind-tables
  profile -- ./app
  at_least 80 '^app;_start;.*;main;first;second;worker$'

  build nested.c -fno-asynchronous-unwind-tables -s
  profile -- ./app
  at_least 80 '^app;[^;]*;__libc_start_main;[^;]*;\[app\];\[app\];\[app\];\[app\]$'
}

# bats test_tags=threads
@test "musl and retpolines are unwound by their instructions, in threads and handlers too" {
  needs_x86 "retpolines are a feature of x86"
  needs musl-gcc ld.lld
  musl-gcc -O2 -fno-builtin -static "$PROGRAMS/library_calls.c" -o app
  profile -- ./app
  for caller in main in_thread 'main;raise;.*;on_signal'; do
    at_least 10 ";$caller;copies;memcpy$"
  done
  at_least 97 '^app;[^[]*$'
  every_caller_calls perf.data

  build library_calls.c -fno-builtin -pthread -fuse-ld=lld -Wl,-z,retpolineplt
  profile -F 8000 -- ./app
  grep -q ';copies;[^;]*plt ' folded
  never 'truncated.*plt'
}

@test "a chain that skips a caller has a gap, and one that dies is truncated, in 32 bits too" {
  needs_x86 "it builds a 32-bit x86 program"
  for bits in 64 32; do
    build frameless.c -m$bits -g -fno-pie -no-pie -fno-omit-frame-pointer
    profile --call-graph fp -- ./app
    at_least 80 '^app;[^;]*;main;first;\[gap\];leaf;spin$'
    jq -r '.stack[]? | select(.gap and .dso == $app).sym' --arg app "$PWD/app" named.ndjson |
      sort -u | expect leaf
    run -1 grep '/app.*-fno-omit-frame-pointer' summary
    psym named.ndjson | cmp - named.ndjson
    pscript named.ndjson | pfold --weight samples | grep -c ';first;\[gap\];leaf'

    build frameless.c -m$bits -fomit-frame-pointer
    profile --call-graph fp -- ./app
    at_least 80 '^app;\[truncated\];leaf$'
    grep -q '/app.*-fno-omit-frame-pointer' summary
  done
  run -1 grep dwarf summary
}

@test "a precise event's leaf is its ip, wherever the interrupt came" {
  needs_x86 "precise events are a feature of x86"
  build nested.c -no-pie -fno-omit-frame-pointer
  profile --call-graph fp -- ./app
  pevt-decode perf.data >decoded
  read -r worker second first < <(jq -rs '
    map(.stack | select(.[0].sym == "worker")?)[0][:3] | map(.ip) | join(" ")' named.ndjson)
  # skid IP DROPPED: the stack of a sample whose chain lacks that many of the innermost frames.
  skid() {
    jq -cs --arg worker "$worker" --arg ip "$1" --argjson dropped "$2" '
      (.[] | select(.type | test("mmap|comm|feature"))),
      (map(select(.ip == $worker))[0] | .ip = $ip | .exact_ip = true
        | del(.callchain[1:1 + $dropped]))' decoded |
      psym 2>/dev/null | pfold --weight samples | sed 's/.*;main;//'
  }
  skid "$second" 0 | expect 'first;second 1'
  skid "$first" 0 | expect 'first 1'
  skid "$worker" 1 | expect 'first;second;worker 1'
  skid "$worker" 2 | expect '[gap];worker 1'
}

@test "a program that keeps frame pointers is never told to" {
  gcc -O1 -fno-omit-frame-pointer "$PROGRAMS/recurse.c" -o app
  profile -- ./app "$(($(cat /proc/sys/kernel/perf_event_max_stack) * 2))" 400
  at_least 80 '^app;\[truncated\];'
  grep -q '/app.*perf_event_max_stack' summary
  run -1 grep '/app.*-fno-omit-frame-pointer' summary
}

@test "the summary counts samples, and sends only perf's users to pcap-rec" {
  needs perf
  build recurse.c -s
  profile -- ./app 20 8
  grep -q "^psym: [0-9]* of $(grep -c '"type":"sample"' named.ndjson) samples .* unnamed" summary
  grep -Eq '(9[0-9]|100)\.[0-9]% in .*/app.*no-symbols' summary

  perf record -q --no-bpf-event --buildid-mmap -N -e cpu-clock:u -o from-perf.data ./app 20 8
  build nested.c
  XDG_CACHE_HOME=$PWD/empty name_and_fold perf.data
  grep -q file-changed summary
  run -1 grep pcap-rec summary
  XDG_CACHE_HOME=$PWD/empty name_and_fold from-perf.data
  grep -q 'file-changed.*pcap-rec' summary
}

# bats test_tags=threads
@test "every caller in real programs has a call to its callee" {
  needs_x86 "its judge reads x86 calls"
  needs go jq xz
  gofmt=$(go env GOROOT)/bin/gofmt
  for mode in dwarf fp; do
    pcap-rec -e cpu-clock:u --call-graph $mode -F 2000 -o $mode.data -- sh -c "
      $gofmt -l '$(go env GOROOT)/src/go/printer/nodes.go' &&
      jq -n '[range(50000) | tostring] | sort | length' && head -c 300000 $gofmt | xz" >output
  done
  every_caller_calls dwarf.data fp.data
}
