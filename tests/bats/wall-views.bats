#!/usr/bin/env bats
# How the views treat waits, on streams that are written here.

load common
load streams

# From 10 s on, one thread runs for a second and then waits for a CPU for one. Another is blocked
# for four, and is written last, as psym writes a wait when it is over.
waits() {
  attr cpu-clock:u off-cpu
  sample 'main;work' '{event: "cpu-clock:u", time: 10.5e9, period: 1e9}'
  sample 'main;work' '{event: "off-cpu", state: "runnable", time: 11e9, period: 1e9}'
  sample 'main;lock' '{event: "off-cpu", state: "blocked", tid: 8, time: 10e9, period: 4e9}'
}

@test "wall time is the default, and its parts can be chosen" {
  waits >in
  whole=$'app;main;lock;[blocked] 4000000000\napp;main;work 1000000000\napp;main;work;[runnable] 1000000000'
  pfold in 2>&1 | expect "$whole"
  pfold -e wall in | expect "$whole"
  grep -v '"attr"' in | pfold | expect "$whole"
  pfold -e cpu-clock in | expect 'app;main;work 1000000000'
  pfold -e off-cpu --tid 8 in | expect 'app;main;lock;[blocked] 4000000000'
}

@test "wall time never adds cycles to nanoseconds, and says what it needs" {
  waits | sed 's/cpu-clock:u/cycles/' >in
  pfold in | expect 'app;main;work 1000000000'
  run -2 pfold -e wall in
  run -2 pfold -e wall <(sample main)
  [[ $output == *'pcap-rec --off-cpu'* ]]
}

@test "--time takes its part of a long wait, from a start that is known only at the end" {
  waits >in
  pfold --time +1.5,+3 in | expect $'app;main;lock;[blocked] 1500000000\napp;main;work;[runnable] 500000000'
  pfold --time 25%/4 in | expect 'app;main;lock;[blocked] 1000000000'
  pfold --time '10,10.25 13.5,' in | expect 'app;main;lock;[blocked] 750000000'
}

@test "a pprof profile opens at wall time, and keeps the parts" {
  waits >in
  pfold --pprof in >wall.pb.gz
  for event in wall off-cpu cpu-clock; do pfold -e $event wall.pb.gz | diff - <(pfold -e $event in); done
  pfold wall.pb.gz | diff - <(pfold in)
}

@test "pscript marks waits, and prints wall time as one event" {
  waits | sed '/"attr"/s/}/,"sample_type":["time","callchain"]}/' >in
  pscript in | pfold | diff - <(pfold in)
  pscript -e wall in | pfold | diff - <(pfold in)
  pscript -e wall -F event in | tr -d ' ' | uniq | expect 'wall:'
  pscript -e off-cpu in | pfold | diff - <(pfold -e off-cpu in)
  run -2 pscript -e cycles in
}

@test "pscript's time of day is perf's, and --time takes it" {
  needs perf
  needs_perf_events
  export TZ=XST-5:30
  perf record -q --no-bpf-event -k mono -e cpu-clock:u -F 200 -o perf.data "$(compiled shares.c -O1)"
  psym perf.data >in
  pscript -F tod,time --ns in | diff - <(perf script -i perf.data -F tod,time --ns)
  mapfile -t times < <(pscript -F tod --ns in | sed 's/ $//')
  pfold --time "${times[2]},${times[6]}" --weight samples --sort comm in | head -n 1 | grep 'Samples: 5 '
  run -0 --separate-stderr pscript -F tid,tod <(sample main '{time: 1}')
  [[ ${stderr?} == *'-k mono'* ]]
}

@test "intervals each get their part of a long wait" {
  waits >in
  pfold --interval 1.5s --json in | jq -c '[.from, .weight, (.leading[] | .name, .self)]' | expect \
    '[0,3000000000,"[blocked]",1500000000,"work",1000000000,"[runnable]",500000000]
[1.5,2000000000,"[blocked]",1500000000,"[runnable]",500000000]
[3,1000000000,"[blocked]",1000000000]'
  pfold --interval 7ms --json in | jq -s 'map(.weight) | add' | expect 6000000000
  pfold --interval 1s --time +2.5, --json in | jq -c '[.from, .weight]' | expect $'[2,500000000]\n[3,1000000000]'
  run -2 pfold --interval 1us in
}

@test "tables show wall time by default" {
  waits >in
  pfold --callers '[blocked]' in | table | expect $'66.67% 66.67% [blocked]\n66.67% 66.67% lock\n66.67% 66.67% main'
  on_terminal 80 24 'pfold --top in' | grep -F -- "--callers '[blocked]'"
  for view in --top --tree '--every 1s' '--diff in'; do
    # shellcheck disable=SC2086 # a view may have a value
    pfold $view in | grep -F 'Samples: 3 of wall (6.0 s)'
  done
}
