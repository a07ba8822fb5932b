#!/usr/bin/env bats
# pscript beside perf script, line by line.

load common
load recordings
load streams

# Outside the program's own functions a chain may hold junk, which perf prints and psym drops.
without_foreign_callers() {
  awk '!/^\t/ { depth = 0 } /^\t/ && ++depth == 1 { is_own = / (leaf|spin|main)\+0x/ } depth < 2 || is_own'
}

# Blanks what pscript(1) lists as different: a frame's address, a return address of 0, and the choice
# of names in libraries and stubs. The names and offsets of the program's own functions stay.
alike() {
  without_foreign_callers | sed -E '/^\t +0( |$)/d; s/^\t *[0-9a-f]+ /\t/
    /(leaf|spin|main)\+0x[0-9a-f]+ .*\/family\)/! s/[^ \t]+ \((\/[^ ]*|\[[^ ]*\])\)/NAME (\1)/'
}

# same_as_perf OPTION...
same_as_perf() {
  perf script -i perf.data --no-inline "$@" | alike >theirs
  [ -s theirs ]
  psym --no-inline perf.data | pscript "$@" | alike | diff - theirs
}

@test "samples without stacks, and the choice of fields" {
  record_clock --sample-cpu
  same_as_perf
  grep -q 'leaf+0x' theirs
  same_as_perf -F +pid,-period --ns
  same_as_perf -F comm,pid,ip,dso
  same_as_perf -F sw:time,cpu,event
}

@test "frame-pointer stacks" {
  record_clock -g
  same_as_perf
  grep -q '^.main+0x' theirs
  same_as_perf -G
  same_as_perf --max-stack 2
  same_as_perf -F comm,tid
}

@test "a frame's address is where it ran" {
  record_clock -g
  psym --no-inline perf.data | pscript -F ip --max-stack 1 | awk 'NF { print $1 }' >ours
  perf script -G -F ip | awk '{ print $1 }' | diff ours -
}

@test "task, map and switch records" {
  record_clock -g --switch-events
  same_as_perf --show-task-events --show-mmap-events --show-switch-events -F +pid
  for kind in 'COMM exec' FORK EXIT MMAP2 'SWITCH OUT'; do grep -q "PERF_RECORD_$kind" theirs; done
}

@test "maps with build ids" {
  record_clock --buildid-mmap -d
  same_as_perf --show-mmap-events
  grep -q "<$(readelf -n family | awk '/Build ID/ { print $3 }')>]: r-xp" theirs
}

@test "two events line up" {
  record_family -e cpu-clock/freq=500/u -e page-faults/period=20/u
  same_as_perf
}

@test "a read group" {
  record_family -e '{cpu-clock,page-faults}:uS' -F 500
  same_as_perf
}

@test "data addresses, registers and page sizes" {
  record_family -e page-faults:u -c 10 -d -W --data-page-size --code-page-size
  same_as_perf -F event,addr,weight,ip,data_page_size,code_page_size
  [ "$(uname -m)" = x86_64 ] || return 0
  record_family -e page-faults:u -c 10 -d -Iax,sp --user-regs=bx,ip
  same_as_perf -F tid,iregs,uregs
}

@test "tracepoint text, from NDJSON alone" {
  record_tracepoints
  same_as_perf
  grep -q 'prev_state=S ==> next_comm=' theirs
  pevt-decode perf.data | jq -c . | pscript -F comm,tid,event,trace | diff - <(perf script -i perf.data -F trace:comm,tid,event,trace)
}

@test "tracepoints with stacks" {
  record_tracepoints -g
  same_as_perf --max-stack 1
}

@test "every line of --header is one of perf's" {
  record_family -e '{cpu-clock,page-faults}:u' -F 500 --call-graph dwarf
  psym --cmdline perf.data | pscript --header-only >ours
  perf script --header-only >theirs
  run -1 grep -vxFf theirs ours
  [ "$(grep -c -e '^# event : name' -e '^# group' -e '^# cmdline' -e '^# hostname' ours)" = 5 ]
  psym --cmdline perf.data | pscript --header | cmp - <(cat ours && psym --cmdline perf.data | pscript)
}

@test "lost records" {
  echo '{"type":"lost","id":1,"lost":12,"pid":7,"tid":8,"cpu":1,"time":1500000000}' >lost
  pscript lost | expect_nothing
  pscript --show-lost-events lost | expect '              :8     8 [001]     1.500000: PERF_RECORD_LOST lost 12'
}

@test "inlined, unnamed and cut frames, and source lines" {
  sample 'main;work;tiny' '.truncated = true | .stack[0] += {inlined: true, off: 4, file: "/src/a.c", line: 9}
    | .stack[1].off = 4 | .stack[2] = {ip: "0xab"}' | pscript -F +srcline | tr -s ' \t' ' ' | diff - <(
    printf '%s\n' 'app 7 0.000000: 1 cpu-clock: ' ' 1 tiny+0x4' ' a.c:9 (inlined)' ' 1 work+0x4 (/opt/app)' \
      ' ab [unknown] ([unknown])' ' 0 [truncated] ([unknown])' ''
  )
}

@test "branch stacks and data sources" {
  sample main '{branches: [{from: "0x1", to: "0x2", predicted: true, cycles: 4, kind: "call"}],
    data_src: "0x442", mem: {op: ["load"], level: ["hit", "l2"]}}' >line
  pscript -F brstack line | expect ' 0x1/0x2/P/-/-/4/CALL '
  pscript -F data_src line | grep -F ' 442 |OP load|LVL hit l2|SNP N/A|'
}

@test "merged samples are counted out again" {
  sample main '{count: 3, period: 10}' | pscript -F period | xargs | expect "4 3 3"
}

@test "a name cannot forge a line" {
  sample $'ma\nin' '{comm: "a\nb"}' | pscript >text
  [ "$(wc -l <text)" = 3 ]
}

@test "input without names says what is missing" {
  record_clock
  run -1 pscript perf.data
  [[ $output == *"psym perf.data | pscript"* ]]
  pevt-decode perf.data | pscript >text 2>note
  grep -q psym note
  grep -q '^ *family .* \[unknown\] (\[unknown\])$' text
}

@test "a wrong field is a usage error that lists the right ones" {
  run -2 pscript -F comm,colour </dev/null
  [[ $output == *"'colour'"*symoff* ]]
  run -2 pscript -F comm,+pid </dev/null
}
