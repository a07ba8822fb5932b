#!/usr/bin/env bats
# pfold on streams that are written here, so that every answer is known.

load common
load streams

@test "stacks are root first, summed by period and sorted" {
  { sample 'main;b' '{period: 5}'; sample 'main;a' '{period: 7}'; sample 'main;b' '{period: 1}'; } >in
  run -0 pfold in
  [ "$output" = $'app;main;a 7\napp;main;b 6' ]
}

@test "a merged line has its periods summed already, and its count is the number of samples" {
  { sample main '{period: 30, count: 3}'; sample main '{period: 10}'; } >in
  pfold in | expect 'app;main 40'
  pfold --weight samples in | expect 'app;main 4'
}

@test "sums past 64 bits are exact, and read back" {
  for _ in 1 2; do sample main | sed 's/"period":1/"period":18446744073709551615/'; done >in
  pfold in | pfold | expect 'app;main 36893488147419103230'
}

@test "an unnamed frame is its object in brackets, and a cut stack is marked" {
  sample x '{truncated: true, stack: [{dso: "[kernel.kallsyms]_text"}, {dso: "[vdso]"},
    {dso: "/usr/lib/libz.so.1"}, {}] | map(.ip = "0x1")}' >in
  pfold in | expect 'app;[truncated];[unknown];[libz.so.1];[vdso];[kernel.kallsyms] 1'
}

@test "--annotate marks kinds, and --no-comm drops the thread" {
  sample 'main;inl;js;sys' '.stack[0].kernel = true | .stack[1].jit = true | .stack[2].inlined = true' >in
  pfold --annotate --no-comm in | expect 'main;inl_[i];js_[j];sys_[k] 1'
  pfold in | expect 'app;main;inl;js;sys 1'
}

@test "only semicolons and line breaks are replaced, and odd names survive a second folding" {
  for comm in '""' '"#hash"' '"# 1"' '"pool 12"' '" lead"' '"a;b\nc"' '"{x}"'; do
    sample 'f(int, char) 3' "{comm: $comm}" | pfold >once
    pfold once | cmp - once
    cat once >>all
  done
  [ "$(sed 's/;f(int, char) 3  1$//' all | paste -sd,)" = ',#hash,# 1,pool 12, lead,a:b c,{x}' ]
}

@test "the default event is the first attr with samples, and the others are named" {
  { attr dummy:u cycles faults; sample a '{event: "faults"}'; sample b '{event: "cycles"}'; } >in
  run -0 --separate-stderr pfold in
  [ "$output" = 'app;b 1' ]
  [[ ${stderr?} == *'faults (1 sample)'* ]]
  pfold -e faults in | expect 'app;a 1'
}

@test "a filter does not change which event is the default" {
  { attr cycles faults; sample a '{event: "faults", pid: 2}'; sample b '{event: "cycles"}'; } >in
  run -0 --separate-stderr pfold --pid 2 in
  [ "$output" = '' ]
}

@test "several events without attr lines need -e" {
  { sample a '{event: "faults"}'; sample b '{event: "cycles"}'; } >in
  run -2 pfold in
  [[ $output == *-e*faults*cycles* ]]
}

@test "-e finds an event without its modifiers, unless that is ambiguous or absent" {
  for event in cpu-clock:u cycles:u cycles:k sched:sched_switch; do
    sample "$event" "{event: \"$event\"}"
  done >in
  pfold -e cpu-clock in | expect 'app;cpu-clock:u 1'
  run -2 pfold -e cycles in
  [[ $output == *'could mean'*cycles:u*cycles:k* ]]
  run -2 pfold -e sched in
  [[ $output == *"no event 'sched'"*cpu-clock:u*sched:sched_switch* ]]
}

@test "the halves of a hybrid event are one event" {
  { sample a '{event: "cpu_core/cycles/"}'; sample a '{event: "cpu_atom/cycles/", period: 2}'; } >in
  pfold in | expect 'app;a 3'
  pfold -e cycles in | expect 'app;a 3'
  pfold -e cpu_atom/cycles/ in | expect 'app;a 2'
}

@test "a member of a read group is weighed by its own deltas" {
  reading() { echo "{period: 9, read: [{event: \"cpu-clock\", delta: 10}, {event: \"faults\", delta: $1}]}"; }
  { sample a "$(reading 3)"; sample b "$(reading 0)"; sample a "$(reading 4)"; } >in
  pfold in | expect $'app;a 20\napp;b 10'
  pfold -e faults in | expect 'app;a 7'
}

@test "concatenated recordings add up, and so do their losses" {
  { echo '{"type":"header","version":1}'; attr cpu-clock; sample a; echo '{"type":"lost","lost":4}'; } >in
  run -0 --separate-stderr pfold <(cat in in)
  [ "$output" = 'app;a 2' ]
  [[ ${stderr?} == *'8 samples were lost'* ]]
}

@test "--pid, --tid and --comm choose samples, and the rest are counted" {
  { sample a '{pid: 1, tid: 1}'; sample b '{pid: 1, tid: 2, comm: "x,y"}'; sample c '{pid: 3, tid: 3, count: 5}'; } >in
  run -0 --separate-stderr pfold --pid 1 --no-comm in
  [ "$output" = $'a 1\nb 1' ]
  [[ ${stderr?} == *'filtered out 5 of 7 samples'* ]]
  pfold --tid 2,3 --comm app in | expect 'app;c 1'
  pfold --comm x,y in | expect 'x,y;b 1'
}

@test "--time keeps a span to the nanosecond, and refuses merged input" {
  for n in 1 2 3; do sample "t$n" "{time: 500000000$n}"; done >in
  pfold --time 5.000000002,5.000000002 in | expect 'app;t2 1'
  pfold --time ,5.000000001 --time 5.000000003, in | expect $'app;t1 1\napp;t3 1'
  for bad in 2,1 10%/11 x,y '1, 2' ''; do run -2 pfold --time "$bad" in; done
  run -2 pfold --time 1,2 <(sample a '{count: 2}')
  [[ $output == *--merge* ]]
}

@test "--focus and --ignore choose the same stacks from samples and from folded text" {
  { sample 'main;parse;malloc'; sample 'main;parse;read' '.stack[0].kernel = true'; sample 'main;draw'; } >in
  pfold --annotate in >folded
  pfold --focus '^read$|draw' --ignore '^dr' --annotate in | expect 'app;main;parse;read_[k] 1'
  pfold --focus '^read$|draw' --ignore '^dr' folded | expect 'app;main;parse;read_[k] 1'
  run -2 pfold --focus '(' in
}

@test "--data puts type and member on top, and asks for ptype" {
  { sample a '{data: {type: "struct account", offset: 16, field: "stats.misses"}}'; sample b '{data: {why: "x"}}'; } >in
  pfold --data in | expect $'app;a;struct account;stats.misses 1\napp;b 1'
  run -1 pfold --data <(sample a)
  [[ $output == *'ptype --json'* ]]
}

@test "folded files add up, with samples and with empty parts" {
  printf 'app;a 1\napp;b 0.25\n' >one
  printf '\xef\xbb\xbf# made in 2024\r\n\r\napp;b\t1e+03 \r\napp;a  2' >two
  : >empty
  run -0 pfold one empty two <(sample a)
  [ "$output" = $'app;a 4\napp;b 1000.25' ]
}

@test "a bad folded line is damage, and the rest is written" {
  printf 'a;b 1\na;c 1,5\na;d -1\na;b 2\na;e' >in
  run -3 --separate-stderr pfold in
  [ "${lines[*]:1}" = 'a;b 3' ]
  [[ ${stderr?} == *"line 2: '1,5'"*"line 3: '-1'"*'line 5'* ]]
}

@test "other text, an empty file and unnamed samples each get advice" {
  echo 'Dear reader,' >letter
  : >empty
  for file in letter empty; do
    run -1 pfold "$file"
    [[ $output == *pcap-rec* ]]
  done
  run -1 pfold <(sample a 'del(.comm, .stack)')
  [[ $output == *'psym | pfold'* ]]
}

@test "options that folded text cannot answer are refused" {
  echo 'app;a 1' >in
  for option in --pid=1 --tid=1 --time=1,2 --event=x --weight=samples --annotate --data --sort=dso; do
    run -2 pfold "$option" in
    [[ $output == *'folded stacks in in lack'* ]]
  done
  pfold --comm app --no-comm in | expect 'a 1'
}

@test "--top gives self and total shares, and counts recursion once" {
  { sample 'main;rec;rec;rec' '{period: 6}'; sample 'main;rec;leaf' '{period: 3}'; sample main; } >in
  run -0 pfold --top in
  [ "$(table <<<"$output")" = $'60.00% 90.00% rec\n30.00% 30.00% leaf\n10.00% 100.00% main' ]
}

@test "--top counts inlined code towards its symbol, from folded text too" {
  sample 'main;tiny' '.stack[0].inlined = true' >in
  expected=$'100.00% 100.00% main\n0.00% 100.00% tiny (inlined)'
  pfold --top in | table | expect "$expected"
  pfold --annotate in | pfold --top --no-comm | table | expect "$expected"
}

@test "--sort groups by comm, dso and line" {
  {
    sample 'main;f' '.period = 3 | .stack[0] += {dso: "/lib/libf.so", file: "f.c", line: 7}'
    sample main '.comm = "other" | .stack[0] += {file: "m.c", line: 2}'
  } >in
  pfold --sort comm in | table | expect $'75.00% 75.00% app\n25.00% 25.00% other'
  pfold --sort dso in | table | expect $'75.00% 75.00% libf.so\n25.00% 100.00% app'
  pfold --sort comm,line in | table | head -n 2 | expect $'75.00% 75.00% app f.c:7\n25.00% 25.00% other m.c:2'
  run -2 pfold --sort size in
}

@test "names cannot steer a terminal" {
  needs script
  sample $'\e[2Jgone\a' >in
  for view in '' --top; do
    script -qec "pfold $view in" /dev/null >shown </dev/null
    grep -qF '\x1b[2Jgone\x07' shown
  done
  run -2 script -qec 'pfold --pprof in' /dev/null </dev/null
}

@test "--time takes seconds from the start, perf's percentages, and times of day across midnight" {
  export TZ=XST-2
  {
    # The first sample is at 23:59:58 on 1 January 1970.
    echo '{"type":"feature","name":"clock_data","value":{"clockid":1,"wall_clock_ns":79198000000000,"clockid_time_ns":50000000000}}'
    for n in 0 1 2 3 4; do sample "t$n" "{time: $((50 + n))e9}"; done
  } >in
  chosen() { pfold --no-comm --time "$1" in | cut -d' ' -f1 | paste -s -d' '; }
  chosen +1.5,+3 | expect 't2 t3'
  chosen ,+1000ms | expect 't0 t1'
  chosen 50%/2 | expect 't2 t3 t4'
  chosen 0%-25%,75%-100% | expect 't0 t3 t4'
  chosen 23:59:59,00:00:00.5 | expect 't1 t2'
  chosen '1970-01-02 00:00:01,' | expect 't3 t4'
  run -0 pfold --time 12:00,12:01 in
  [[ $output == *'covers +0,+4 '*'23:59:58.000,00:00:02.000'* ]]
  run -2 pfold --time 12:00,12:01 <(tail -n +2 in)
}

@test "patterns are POSIX extended, as grep -E judges them, and take linear time" {
  printf '%s 1\n' ab abab 'a]b' 'a\b' a-b a.b 'x)' 'f 12' Z aab >in
  for pattern in '^(ab){2}$' '^a{,1}b' '[]]' 'a[\]b' '[[:upper:]]|[[:digit:]]{2}' 'a[[.-.]]b' '^a[^]a-z]b' '\<b' 'a\.b$'; do
    pfold --focus "$pattern" in | sed 's/  *1$//' | diff - <(sed 's/ 1$//' in | LC_ALL=C grep -E "$pattern" | LC_ALL=C sort)
  done
  printf '%030000d 1\n' 0 | tr 0 a >long
  pfold --focus '(a*)*(a|aa)+b' long | expect_nothing
  for pattern in 'a{1,30000}{1,30000}' '(.*)(.*)\1\2b'; do run -2 pfold --focus "$pattern" long; done
}
