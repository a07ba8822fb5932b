#!/usr/bin/env bats
# Recording what already runs.

load common
load recording

# Records in the background, and returns once the first round has been written.
start_recording() {
  start pcap-rec -o out.data "$@"
  RECORDER=$!
  eventually has_processes
}

has_processes() {
  so_far pevt-decode out.data | jq -se 'any(.type == "comm")' >/dev/null
}

start_threads() {
  start ./subject threads >tid
  SUBJECT=$!
  eventually test -s tid
}

@test "a command's threads and children are followed" {
  pcap-rec -- sh -c './subject thread 50 & ./subject-fp spin 50; wait' >out.data
  fold_samples out.data
  share_at_least 25 '^subject;.*;in_thread;spin' folded
  share_at_least 25 '^subject-fp;.*;main;spin' folded
}

# bats test_tags=threads
@test "-p takes existing and later threads, and ends with the process" {
  start_threads
  start_recording -p "$SUBJECT"
  touch go
  await "$RECORDER"
  fold_samples out.data
  share_at_least 25 '^early;[^;]*clone.*;in_thread;spin' folded
  share_at_least 25 '^late;[^;]*clone.*;in_thread;spin' folded
  pbuildid subject >id
  pbuildid out.data | grep -Fxf id
}

@test "-p neither misses nor doubles threads that start while it attaches" {
  start ./subject many 3 >pid
  eventually test -s pid
  start_recording -p "$(<pid)" -e page-faults:u -c 1 --call-graph none
  touch go
  await "$RECORDER"
  psym out.data | jq -se 'map(select(.type == "sample" and .stack[0].sym == "touch_pages").tid)
    | group_by(.) | length == 300 and all(length == 3 or length == 4)'
}

@test "-t takes one thread" {
  start_threads
  start_recording -t "$(<tid)"
  touch go
  await "$RECORDER"
  fold_samples out.data
  share_at_least 100 '^early;' folded
}

@test "the soft limit on descriptors is raised, and the hard one is named" {
  start ./subject many >pid
  eventually test -s pid
  prlimit --nofile=64: pcap-rec -p "$(<pid)" -o out.data -- sh -c 'ulimit -n' >limit
  [[ $(<limit) == 64 ]]
  run -1 prlimit --nofile=$((64 + 3 * $(nproc --all))) pcap-rec -p "$(<pid)" -o out.data -- true
  [[ $output == *"ulimit -n"* ]]
}

@test "-p makes do with one descriptor for each thread and CPU" {
  start ./subject many 3 >pid
  has_all_threads() { grep -q '^Threads:.301$' "/proc/$(<pid)/status"; }
  eventually has_all_threads
  start prlimit --nofile=$((64 + 310 * $(getconf _NPROCESSORS_ONLN))) \
    pcap-rec -p "$(<pid)" -e page-faults:u -c 1 --call-graph none -o out.data -- \
    sh -c 'touch go; exec sleep 600'
  await $!
  (($(count_samples out.data '.stack[0].sym == "touch_pages"') >= 900))
}

@test "-p hints at the children that exist, and --children takes them" {
  start sh -c '(sh -c "echo \$\$ >pid; exec ./subject spin 20000"; :); :'
  eventually test -s pid
  pcap-rec -p $! --duration 0.1 -o alone.data 2>said
  pcap-rec -p $! --children --duration 0.3 -o all.data 2>said.all
  pcap-rec -p "$!"$'\n'"$(<pid)" --duration 0.3 -o listed.data
  kill "$(<pid)"
  grep 'and 1 more; add --children' said
  run ! grep children said.all
  count_samples alone.data | expect 0
  has_samples all.data '.stack[0].sym == "spin"'
  has_samples listed.data '.stack[0].sym == "spin"'
}

@test "-D leaves out the start, but not the maps that were made then" {
  # Faults come in bursts, which would overflow the rings with larger copies.
  pcap-rec -D 1000 -e page-faults:u -c 1 --call-graph dwarf,4096 -o out.data -- \
    bash -c './subject faults 50; sleep 1.1; printf -v text %1000000s; ./subject-fp faults 50'
  count_samples out.data '.comm == "subject"' | expect 0
  has_samples out.data '.comm == "subject-fp" and .stack[0].sym == "touch_pages"'
  has_samples out.data '.comm == "bash" and any(.stack[]; .sym == "main")'
}

@test "a BPF program from before the recording is named, though it has gone since" {
  needs_root
  start "$(compiled bpf_counter.c)" >said
  eventually test -s said
  pcap-rec -p $! -o out.data -- sh -c "sleep 0.3; kill $!"
  fold_samples out.data
  share_at_least 50 ';bpf_prog_[0-9a-f]+_counter' folded
}

@test "a target that does not exist is named" {
  run -1 pcap-rec -p 2147483647 -o out.data
  [[ $output == *"no such process: 2147483647" ]]
  run -1 pcap-rec -C 65000 -o out.data
  run -1 pcap-rec -G no/such/group -o out.data
}

@test "-a names what ran before and what starts later" {
  needs_perf_events cpu
  start ./subject spin 60000
  local before=$!
  pcap-rec -a -F 199 --no-cache -o out.data -- sh -c 'echo $$ >later; exec ./subject-fp spin 300'
  psym --no-inline out.data >named
  for pid in "$before" "$(<later)"; do
    pfold --pid "$pid" named >folded
    share_at_least 70 '^subject(-fp)?;_start;.*;main;spin' folded
  done
}

@test "-C takes only those CPUs, and knows what was mapped on others" {
  needs_perf_events cpu
  taskset -c 0 true && taskset -c 1 true || skip "this takes two CPUs"
  start_recording -C 1 -F 199 --no-cache
  start taskset -c 0 ./subject spin 60000
  local subject=$!
  eventually grep -q subject "/proc/$subject/comm"
  taskset -pc 1 "$subject"
  eventually has_samples out.data ".pid == $subject and .stack[0].sym == \"spin\""
  kill "$RECORDER"
  await "$RECORDER"
  count_samples out.data '.cpu != 1' | expect 0
}

@test "-G takes a cgroup, tells of nothing outside it, and ends when it is removed" {
  needs_root
  local root
  root=$(findmnt -nfo TARGET -t cgroup -O perf_event || findmnt -nfo TARGET -t cgroup2) ||
    skip "no cgroup file system is mounted"
  CGROUP=$(mktemp -d -p "$root") || skip "no cgroup can be made"
  start ./subject-fp spin 60000
  start ./subject spin 60000
  local newcomer=$!
  start pcap-rec -G "${CGROUP##*/}" --no-cache -o out.data -- sh -c 'touch started; exec sleep 600'
  # shellcheck disable=SC2030 # each test has its own
  RECORDER=$!
  eventually test -e started
  sh -c 'echo $$ >"$0/cgroup.procs"; ./subject spin; echo $$ >"$1/cgroup.procs"
    exec ./subject-fp spin 10' "$CGROUP" "$root"
  echo "$newcomer" >"$CGROUP/cgroup.procs"
  eventually has_samples out.data ".pid == $newcomer and .stack[0].sym == \"spin\""
  kill "$newcomer"
  eventually rmdir "$CGROUP"
  local name=${CGROUP##*/}
  unset CGROUP
  await "$RECORDER"
  has_samples out.data ".pid != $newcomer and .comm == \"subject\" and .stack[0].sym == \"spin\""
  has_samples out.data ".cgroup_path == \"/$name\""
  run ! grep -q 'subject-fp' out.data
  pevt-decode out.data | jq -r 'select(.type == "cgroup").path' | grep -vx / | expect "/$name"
}

@test "--duration leaves a process running, and ends a command" {
  start ./subject spin 60000
  pcap-rec -p $! --duration 0.3 -o out.data
  run ! is_gone "${STARTED[0]}"
  has_samples out.data
  pcap-rec --duration 300ms -o out.data -- sh -c 'echo $$ >pid; exec sleep 600'
  is_gone "$(<pid)"
}

@test "an idle target, and one that has finished, cost no CPU" {
  start sleep 600
  local idle=$!
  start sleep 600
  start_recording -p "$idle,$!" --no-cache
  kill "$idle"
  # shellcheck disable=SC2031 # start_recording sets it
  ticks() { awk '{ print $14 + $15 }' "/proc/$RECORDER/stat"; }
  local before
  before=$(ticks)
  sleep 1
  (($(ticks) - before <= 2))
}
