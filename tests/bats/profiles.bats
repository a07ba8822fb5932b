#!/usr/bin/env bats
# Other tools' profiles as input, and compression.

load common
load streams

# record_with_perf ARGUMENT...: writes ./perf.data, of a program whose name has a space.
record_with_perf() {
  needs perf
  needs_perf_events
  cp "$(compiled shares.c -O1 -g -fno-omit-frame-pointer)" 'my app'
  perf record -q -N --no-bpf-event "$@" -- './my app'
}

# Two files may have a function of one name, as the program and its loader have _start.
sum_by_name() {
  awk '{ sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' | sort
}

# The samples and period of each function of ./perf.data in which EVENT was sampled, by perf.
perf_self() {
  perf report --stdio --no-children --no-inline -g none -s sym -F period,sym 2>/dev/null |
    awk -v event="'$1'" '/^# Samples/ { is_wanted = $NF == event }
      is_wanted && !/^#/ && NF && $3 !~ /^0x/ { print $3, $1 }' | sum_by_name
}

own_self() {
  pfold --annotate -e "$@" | sed -E 's/(;[^;]*_\[i\])+ / /; s/.*;//; s/_\[k\]//' |
    grep -v '^\[' | sum_by_name
}

@test "the text of perf script has perf report's sums, whatever its columns" {
  record_with_perf -g -e cpu-clock:u -e page-faults:u
  for event in cpu-clock:u page-faults:u; do
    perf_self $event >want
    [ -s want ]
    for fields in '' -F+pid,+misc -F+srcline --ns -G --header --show-mmap-events \
      -Fcomm,period,event,ip,sym -Ftid,period,event,ip,sym,dso; do
      [ -e "text$fields" ] || perf script --no-inline $fields >"text$fields" 2>/dev/null
      own_self $event "text$fields" 2>/dev/null | diff want -
    done
  done
  pfold -e cpu-clock:u text | grep -c '^my app;.*;main;'
}

@test "a tracepoint's text weighs its samples, and keeps its payload" {
  printf '%s\n' 'sh 7 [001] 5.000100: sched:sched_switch: prev_comm=sh prev_state=S ==> next_pid=0' \
    $'\tffffffff81000010 __schedule+0x10 ([kernel.kallsyms])' $'\t  401000 main+0x1 (/bin/sh)' '' >text
  pfold --annotate text text | expect 'sh;main;__schedule_[k] 2'
  psym text | jq -r 'select(.type == "sample").trace' | expect 'prev_comm=sh prev_state=S ==> next_pid=0'
}

@test "text without periods weighs samples, and not nanoseconds" {
  sample main '{period: 1000}' | pscript -F-period | pfold --top --json | jq -r .weight_unit | sort -u | expect samples
}

@test "text that an editor has saved folds as the original does" {
  { sample 'main;walk' '{time: 5000, truncated: true}'; sample 'main;a b' '{period: 7}'; } | pscript >text
  pfold text >want
  expect $'app;[truncated];main;walk 1\napp;main;a b 7' <want
  sed 's/$/\r/' text | pfold | diff want -
  expand text | sed 's/ *$//' | pfold | diff want -
  tr -s ' \t' ' ' <text | pfold | diff want -
  iconv -t UTF-16 text | pfold | diff want -
  head -c -2 text | pfold | diff want -
}

@test "a stray line in the text is damage, and costs no sample" {
  { sample main | pscript; echo 'Segmentation fault'; echo; sample main | pscript; } >text
  run -3 --separate-stderr pfold text
  [[ $output == *'app;main 2'* && ${stderr-} == *'line 4: this is no line of perf script'* ]]
}

@test "Go's own profiles have the sums that its pprof gives" {
  needs go
  export GOCACHE=$PWD/go PPROF_TMPDIR=$PWD
  go build -o profiled "$ROOT/tests/programs/profiled.go" && ./profiled
  # flat FILE TYPE UNIT FUNCTION
  flat() {
    go tool pprof -top -sample_index="$2" -unit="$3" "$1" 2>/dev/null | awk -v name="$4" '$NF == name { print $1 + 0 }'
  }
  self() { awk -v name=";$1 " 'index($0, name) { sum += $NF } END { printf "%d\n", sum }'; }
  pfold cpu.pprof | self main.spin | expect "$(flat cpu.pprof cpu ns main.spin)"
  pfold --weight samples cpu.pprof | self main.spin | expect "$(flat cpu.pprof samples count main.spin)"
  pfold -e alloc_space heap.pprof | self main.hoard | expect "$(flat heap.pprof alloc_space B main.hoard)"
  pfold heap.pprof | grep -c '^profiled;runtime.main;main.main;main.hoard '
}

@test "our own pprof comes back with its marks, threads and counts" {
  {
    sample 'main;walk' '{truncated: true, count: 3, period: 30}'
    sample 'main;leaf' '.tid = 8 | .stack[0].gap = true'
  } >in
  pfold --pprof in >cpu.pb.gz
  for options in '' '--weight samples' '--tid 8'; do
    # shellcheck disable=SC2086 # the options are words
    pfold $options cpu.pb.gz | expect "$(pfold $options in)"
  done
  gunzip <cpu.pb.gz | pfold | expect "$(pfold in)"
  gunzip <cpu.pb.gz | head -c -9 >short
  run -3 pfold short
}

@test "every input may be compressed by gzip or zstd" {
  record_with_perf -g -e cpu-clock:u
  psym perf.data >named
  pscript named >text
  pfold named >folded
  for compress in gzip zstd pzstd; do
    $compress -c <perf.data | psym | cmp - named
    for file in named text folded; do
      $compress -c <$file >packed
      pfold packed | diff folded -
    done
    cat packed packed | pfold | diff <(pfold folded folded) -
  done
}

@test "compressed input that is cut or corrupt is damage, after all that it held" {
  seq 50000 | sed 's/.*/main;f& 1/' >folded
  for compress in gzip zstd; do
    $compress -c <folded >packed
    head -c -100 packed >short
    run -3 --separate-stderr pfold short
    [[ $output == *'main;f1 1'* && ${stderr-} == *'compressed data is cut short'* ]]
    { head -c -6 packed && printf 'WRONG!'; } >corrupt
    run -3 --separate-stderr pfold corrupt
    [[ ${stderr-} == *'compressed data is corrupt'* ]]
    head -c 8 packed >stub
    run -1 pfold stub
  done
}
