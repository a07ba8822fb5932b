#!/usr/bin/env bats
# The recorder on a kernel that a test may change: modules, CPUs and settings.

load ../bats/common

CPU=/sys/devices/system/cpu/cpu1/online

teardown() {
  echo 1 >"$CPU"
  sysctl -qw kernel.perf_event_paranoid=2
  [[ -z ${SUBJECT-} ]] || kill "$SUBJECT"
}

record() {
  pcap-rec -N -F 99 --call-graph fp -o out.data "$@"
}

# as_nobody CAPABILITIES OPTION...
as_nobody() {
  rm -f /tmp/nobody.data*
  setpriv --reuid=65534 --regid=65534 --clear-groups "--inh-caps=$1" "--ambient-caps=$1" \
    pcap-rec -N -F 99 --call-graph fp -o /tmp/nobody.data "${@:2}"
}

# bats test_tags=amd64
@test "a module that loads during the recording is named" {
  record -- sh -c 'modprobe zram; echo 16M >/sys/block/zram0/disksize
    dd if=/usr/bin/perf of=/dev/zram0 bs=1M oflag=direct count=8'
  psym --no-inline out.data | jq -c '.stack[]? | select(.sym // "" | startswith("zram_")).dso' |
    sort -u | expect '"[zram]"'
}

# bats test_tags=amd64
@test "a command is followed to a CPU that comes online" {
  echo 0 >"$CPU"
  record --sample-cpu -- sh -c "echo 1 >$CPU; taskset -c 1 subject spin 400"
  psym --no-inline out.data | jq -se 'any(.cpu == 1 and .stack[0].sym == "spin")'
}

# bats test_tags=amd64
@test "-a takes a CPU that comes online" {
  echo 0 >"$CPU"
  record -a -- sh -c "echo 1 >$CPU
    until pevt-decode out.data 2>/dev/null | grep -q '\"lost\":0[,}]'; do sleep 1; done
    taskset -c 1 subject spin 400"
  psym --no-inline out.data | jq -se 'any(.cpu == 1 and .stack[0].sym == "spin")'
}

# bats test_tags=amd64
@test "the advice for Debian's paranoid level works" {
  sysctl -qw kernel.perf_event_paranoid=3
  run -1 as_nobody +perfmon -- true
  [[ $output == *CAP_SYS_ADMIN*paranoid=2* && $output != *CAP_PERFMON* ]]
  as_nobody +sys_admin -- true
  run -1 as_nobody -all -a -- true
  [[ $output == *paranoid=0* ]]
  sysctl -qw kernel.perf_event_paranoid=0
  as_nobody -all -a -- true
}

# bats test_tags=amd64
@test "the advice for another user's process works" {
  sleep 600 3>&- &
  SUBJECT=$!
  run -1 as_nobody -all -p "$SUBJECT" -- true
  [[ $output == *"CAP_PERFMON and CAP_SYS_PTRACE"* ]]
  run -0 as_nobody +perfmon -p "$SUBJECT" -- true
  [[ $output == *"may not read the maps"*CAP_SYS_PTRACE* ]]
  as_nobody +perfmon,+sys_ptrace -p "$SUBJECT" -- true
  grep -q bin/sleep /tmp/nobody.data
}

# bats test_tags=amd64
@test "throttling is said, and reaches the views" {
  # The rate can be set only while the kernel may adjust it.
  limit_rate() {
    sysctl -qw kernel.perf_cpu_time_max_percent=25 "kernel.perf_event_max_sample_rate=$1" \
      kernel.perf_cpu_time_max_percent=0
  }
  limit_rate 250
  run pcap-rec -N --call-graph none -e cpu-clock:u -c 500000 -o out.data -- subject spin 300
  limit_rate 100000
  [[ $status == 0 && $output == *"throttled sampling"* ]]
  psym out.data | pfold --top | grep throttled
}
