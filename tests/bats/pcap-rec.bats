#!/usr/bin/env bats
# Recording a command: the stream, its stacks, and what it must not hold.

load common
load recording

# A line for each sample, with the time and the names of its frames, as perf sees them.
frames_by_perf() {
  perf script -i - --no-inline --no-demangle --ns -F time,ip,sym <"$1" | awk '
    BEGIN { RS = ""; FS = "\n" }
    {
      line = $1; gsub(/[ .:]/, "", line)
      for (i = 2; i <= NF; i++) { split($i, words, " "); line = line " " words[2] }
      print line
    }'
}

frames_by_psym() {
  psym --no-inline "$1" | jq -r 'select(.type == "sample") | "\(.time) \([.stack[].sym] | join(" "))"'
}

@test "with no options, stacks without frame pointers are whole" {
  pcap-rec -- ./subject spin >out.data
  fold_samples out.data
  share_at_least 80 '^subject;_start;.*;main;spin(;|$)' folded
  pevt-decode out.data | jq -se '[.[] | select(.type == "attr")] | length == 1 and .[0].freq == 997'
}

@test "the stream says where and when it was made" {
  pcap-rec -o out.data -- ./subject spin 10
  pevt-decode out.data | jq -se --arg host "$(uname -n)" --arg kernel "$(pbuildid -k)" '
    (map(select(.type == "feature") | {(.name): .value}) | add) as $features
    | $features.hostname == $host and $features.cmdline[-1] == "./subject"
      and $features.clock_data.clockid == 1
      and any(.path == "[kernel.kallsyms]_text" and (.build_id // "") == $kernel)
      and any(.path == "[vdso]" and .build_id)'
}

@test "perf sees the same samples and stacks" {
  needs perf
  for mode in spin thread; do
    pcap-rec -e cpu-clock:u -- ./subject-fp "$mode" >out.data
    frames_by_perf out.data >theirs
    frames_by_psym out.data >ours
    diff <(cut -d' ' -f1 theirs) <(cut -d' ' -f1 ours)
    # The two choose different aliases in the C library, so only the depth is compared there.
    for who in theirs ours; do
      awk '$2 == "spin" { print $1, $2, $3, NF }' "$who" >"$who.spin"
    done
    (($(wc -l <ours.spin) > 50))
    diff theirs.spin ours.spin
  done
}

@test "the frame-pointer chain is kept only where it runs past the copy" {
  local has_user_chain='select(.type == "sample") | .callchain | any(. == "user")'
  pcap-rec -e cpu-clock:u -- ./subject-fp spin >shallow.data
  pcap-rec -e cpu-clock:u -- ./subject-fp deep >deep.data
  pevt-decode shallow.data | jq -se "map($has_user_chain) | length > 50 and (map(select(.)) | length < 5)"
  pevt-decode deep.data | jq -se "map($has_user_chain | select(.)) | length > 50"
  fold_samples deep.data
  share_at_least 80 ";main$(printf ';descend%.0s' {1..40});spin" folded
}

@test "a secret in the environment is not in the stream" {
  # Small, and so large that the strings lie past the copy; in processes that are gone at once.
  for padding in 1 100000; do
    PADDING=$(printf "%${padding}s") TOKEN=tell-nobody-7f3a pcap-rec -F 5000 -o out.data -- \
      sh -c 'for n in 1 2 3 4 5 6 7 8 9; do ./subject spin 2; done; ./subject spin 30'
    has_samples out.data
    run ! grep -q tell-nobody out.data
  done
}

@test "nor is one that env sets" {
  pcap-rec -o out.data -- env TOKEN=tell-nobody-7f3a ./subject spin 30
  run ! grep -q tell-nobody out.data
}

@test "a stack on the heap is whole, and its neighbour stays out" {
  for case in 'thread:clone.*;start_thread;in_thread;spin' 'handler:;in_handler;spin' \
    'coroutine:;in_coroutine;spin'; do
    pcap-rec -e cpu-clock:u -- ./subject "${case%%:*}" >out.data
    fold_samples out.data
    share_at_least 80 "${case#*:}" folded
    run ! grep -q precious out.data
    (($(stat -c %s out.data) < 4096 * $(count_samples out.data)))
  done
}

@test "frame pointers lead from a signal stack back to the interrupted one" {
  pcap-rec -e cpu-clock:u -- ./subject-fp handler >out.data
  fold_samples out.data
  share_at_least 80 ';main;.*;in_handler;spin' folded
}

@test "-c sets a period, and -d adds the address, the source and the registers" {
  pcap-rec -e page-faults:u -c 10 -d --call-graph none -- ./subject faults 1000 >out.data
  [[ $(count_samples out.data '.stack[0].sym == "touch_pages" and .period == 10
    and .addr != "0x0" and .data_src and .regs') =~ ^(99|100|101)$ ]]
}

@test "maps of data files are recorded only with -d" {
  touch private-name
  pcap-rec -o plain.data -- ./subject maps 3
  pcap-rec -d -o data.data -- ./subject maps 3
  run ! grep -q private-name plain.data
  pevt-decode data.data | grep -c private-name | expect 3
}

@test "stack copies are as large as the rings allow, unless a size is given" {
  for case in '-g:65528' '--call-graph dwarf:65528' '-m 1M:32768' '--call-graph dwarf,4096:4096'; do
    read -ra options <<<"${case%:*}"
    pcap-rec "${options[@]}" -- true | pevt-decode |
      jq 'select(.type == "attr").sample_stack_user' | expect "${case#*:}"
  done
}

@test "a breakpoint samples every access" {
  needs_perf_events breakpoint
  local address
  address=$(nm subject | awk '$3 == "watched" { print $1 }')
  pcap-rec -e "mem:0x$address/8:w:u" -o out.data -- ./subject watch 50
  count_samples out.data '.stack[0].sym == "write_watched"' | expect 50
}

@test "each event of a list or group has its own samples" {
  pcap-rec -e '{cpu-clock,page-faults/period=1/}:u' -e minor-faults/name=minor,period=2/u \
    -o out.data -- sh -c './subject faults 20; ./subject spin 50'
  has_samples out.data '.event == "cpu-clock"'
  has_samples out.data '.event == "minor"'
  has_samples out.data '.event == "page-faults/period=1/"'
}

@test "a tracepoint brings its format" {
  needs_root
  local mount='mountpoint -q /sys/kernel/tracing || mount -t tracefs nodev /sys/kernel/tracing'
  unshare -m sh -c "$mount" || skip "tracefs cannot be mounted"
  unshare -m sh -ec "$mount"'
    pcap-rec --list >listed
    pcap-rec -e "sched:sched_process_ex*" -o out.data -- ./subject spin 1'
  grep -q '^sched:sched_switch ' listed
  has_samples out.data '.event == "sched:sched_process_exec" and (tostring | contains("./subject"))'
  needs perf
  perf script -i - <out.data | grep 'sched:sched_process_exec: filename=./subject'
}

@test "-k chooses the clock" {
  pcap-rec -k realtime -- ./subject spin 30 >out.data
  has_samples out.data '.time / 1e9 - now | fabs < 600'
}

@test "--list names events that -e takes" {
  run --separate-stderr -0 pcap-rec --list
  [[ $output == *cpu-clock*page-faults* ]]
}

@test "wrong options are refused by name" {
  for case in '-e nonsense:nonsense' '-e cpu-clock/x=1/:term' '-F 0:-F' '-F 9 -c 9:either' \
    '--call-graph lbr:--call-graph' '--call-graph dwarf,70000:65528' '-m 1:raise -m' \
    '-C 1-:-C' '-k noon:-k' '--duration -1:--duration' '-a -p 1:-a' '-z:zstd' \
    '-Y:unknown option -Y' '--duraton 1:--duration?' '-d 10:--duration 10' '-d10:--duration 10' \
    '-D soon:-D' '--children:-p' '--switch-output 10:100M'; do
    read -ra options <<<"${case%%:*}"
    run -2 pcap-rec "${options[@]}" -o out.data -- touch ran
    [[ $output == *"${case#*:}"* && ! -e ran && ! -e out.data ]]
  done
  run -2 pcap-rec -o out.data
  run -1 pcap-rec -F 2000000000 -o out.data -- touch ran
  [[ $output == *"perf_event_max_sample_rate is $(</proc/sys/kernel/perf_event_max_sample_rate)"* ]]
}

@test "an ordinary user gets user stacks, and is told once what is left out" {
  needs_nobody
  run -0 as_nobody ./pcap-rec -o out.data -- ./subject spin
  [[ $(grep -c 'kernel frames are left out' <<<"$output") == 1 ]]
  fold_samples out.data
  share_at_least 80 '^subject;_start;.*;main;spin(;|$)' folded
}

@test "a low lock limit lowers the rate" {
  needs_nobody
  run -0 as_nobody prlimit --memlock=65536 ./pcap-rec -o out.data -- ./subject spin 300
  [[ $output == *"lowering the rate to "*"ulimit -l"* ]]
  has_samples out.data
  local enough
  enough=$(grep -oP 'ulimit -l \K[0-9]+' <<<"$output")
  run -0 as_nobody prlimit --memlock=65536 ./pcap-rec -m 8M -o out.data -- true
  [[ $enough =~ ^[0-9]+$ && $(grep -c 'ulimit -l' <<<"$output") == 1 ]]
}

@test "a refusal names the setting, its value and the fix" {
  needs_nobody
  run -1 as_nobody ./pcap-rec -a -o out.data -- true
  [[ $output == *"perf_event_paranoid is 2"*"perf_event_paranoid=0"* ]]
  run -1 as_nobody ./pcap-rec -e cpu-clock:k -o out.data -- true
  [[ $output == *"perf_event_paranoid is 2"*"perf_event_paranoid=1"* ]]
  run -1 as_nobody ./pcap-rec -p $$ -o out.data -- true
  [[ $output == *"another user's"* ]]
}
