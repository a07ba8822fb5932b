#!/usr/bin/env bats
# Windows in psym, and a history in a folder.

load common
load streams
load history

@test "windows hold all of a recording, with each wait cut where the clock strikes" {
  record_windows
  psym real.data | pfold | diff - <(pfold real)
  jq -se 'map(select(.type == "window")) | length >= 4 and all(.start_ms % 200 == 0)
    and (map(.start_ms) | unique | . == [range(.[0]; .[-1] + 1; 200)])' real
  jq -se 'map(select(.state)) | group_by([.tid, .window]) | all(map(.period) | add <= 200000000)' real
}

@test "a silent stream's windows are written while it lasts" {
  needs_perf_events
  mkfifo stop
  pcap-rec -q -- cat stop | psym --window 100ms | phistory put history 3>&- &
  has_windows() { phistory list history | awk '/host=/ { is_enough = $3 > 3 } END { exit !is_enough }'; }
  eventually has_windows
  echo >stop
  await $!
}

@test "a window has the losses of its own time, and needs a clock" {
  {
    echo '{"type":"feature","name":"clock_data","value":{"version":1,"clockid":1,"wall_clock_ns":60000000000,"clockid_time_ns":0}}'
    echo '{"type":"sample","event":"e","time":1,"ip":"0x1"}'
    echo '{"type":"lost_samples","time":1500000000,"lost":7}'
    echo '{"type":"sample","event":"e","time":9000000000,"ip":"0x1"}'
    echo '{"type":"sample","event":"e","time":2,"ip":"0x1"}'
  } >in
  psym --window 1s in >out
  jq -c 'select(.losses) | [.start_ms, .losses.lost_samples]' out | expect '[61000,7]'
  jq 'select(.type == "sample").window.start_ms' out | xargs | expect '60000 60000 69000'
  phistory put history out out
  folds_as history out
  { cat out && phistory get history; } | "$ROOT/tests/validate-schemas" --complete >types
  grep -cxE 'window|losses' types | expect 2
  run -1 psym --window 1s <(tail -n +2 in)
  [[ $output == *'needs the time of day'* ]]
}

@test "one wait through 50,000 windows takes little memory" {
  [ -z "${PERFPIPE_SANITIZED:-}" ] || skip "sanitizers reserve terabytes"
  {
    echo '{"type":"feature","name":"clock_data","value":{"version":1,"clockid":1,"wall_clock_ns":60000000000,"clockid_time_ns":0}}'
    echo '{"type":"sample","event":"off-cpu","state":"blocked","time":0,"period":50000000000000,"stack":[{"ip":"0x1","sym":"f"}]}'
  } >in
  (ulimit -v 600000 && psym -j 1 --window 1s in) | grep -c '"period":1000000000,' | expect 50000
}

@test "samples keep their cgroup, unit and container through merging" {
  id=$(printf 'c0de%.0s' {1..16})
  paths=(/system.slice/a.service/sub "/system.slice/docker-$id.scope" "/kubepods/pod1/$id" "/libpod-conmon-$id.scope" /)
  for n in "${!paths[@]}"; do
    echo "{\"type\":\"cgroup\",\"cgroup\":$n,\"path\":\"${paths[n]}\"}"
    printf '{"type":"sample","event":"e","cgroup":%d,"ip":"0x1"}\n' "$n" "$n"
  done | psym --merge | jq -r 'select(.count == 2) | "\(.cgroup) \(.unit) \(.container)"' | sort | expect \
    "0 a.service null
1 docker-$id.scope $id
2 null $id
3 libpod-conmon-$id.scope null
4 null null"
}

@test "a folder gives back what was put, once, to every view" {
  record_windows
  phistory put history real
  run -0 phistory put history real
  [[ $output == *'stored already'* ]]
  psym --no-inline --window 200ms real.data | phistory put history
  folds_as history real
  pfold --top got.ndjson | table | diff - <(pfold --top real | table)
  phistory get history --step 200ms | pflame | xmllint --noout -
}

@test "a folder answers by label, event and time" {
  answers_questions history
  [ ! -e web2 ]
  find history -name 'host=*' -printf '%f\n' | sort -u | expect $'host=..%2Fweb2\nhost=web1'
}

@test "puts that are killed, cut short or run side by side leave each window whole and once" {
  windows 150 >in
  kill_puts in history
  run -3 phistory put history <(head -n 1500 in)
  [[ $output == *'half a window is not stored'* ]]
  holds_whole_windows history in
  phistory put history in 3>&- &
  phistory put history in
  await $!
  folds_as history in
  find history -type f | wc -l | expect 150
}

@test "a full disk fails the put, and leaves a history that the next put completes" {
  windows 40 >in
  mkdir history
  # shellcheck disable=SC2016 # the inner shell expands it
  unshare --map-root-user --mount bash -ec 'mount -t tmpfs -o size=64k none history
    ! phistory put history in 2>log; cp -r history copy'
  grep 'No space left' log
  holds_whole_windows copy in
  phistory put copy in
  folds_as copy in
}

@test "--keep and --max-size remove the oldest, and the rest stays readable" {
  now=$(($(date -d "$(date +%R)" +%s) * 1000))
  windows 5 >old
  windows 60 web1 $((now - 3600000)) >new
  phistory put history old
  echo mine >history/notes
  phistory put history --keep 14d new
  folds_as history new
  [ -e history/notes ] && [ ! -e history/day=2026-01-01 ]
  phistory put small --max-size 20K new
  find small -type f -printf '%s\n' | jq -se 'add | 10240 < . and . <= 20480'
  holds_whole_windows small new
  phistory get small --since 3m | grep -c sample
}

@test "a damaged file costs only what depends on it, and a newer one is refused" {
  windows 4 >in
  phistory put history in
  files=(history/day=2026-01-02/*/*/*)
  truncate -s -3 "${files[1]}"
  run -3 --separate-stderr phistory get history
  [[ ${stderr-} == *"${files[1]} is damaged"* ]]
  run -3 --separate-stderr pfold <<<"$output"
  grep -v '^#' <<<"$output" | diff - <(windows 3 | pfold)
  echo '{"version":2}' >newer && zstd -qf newer -o "${files[1]}"
  run -1 phistory get history
  [[ $output == *'version 2'* ]]
}

@test "a chain that has lost its first file borrows no frames from the chain before" {
  windows 4 | phistory put history
  files=(history/day=2026-01-02/*/*/*)
  rm "${files[0]}"
  run -3 --separate-stderr phistory get history
  [[ ${stderr-} == *"${files[1]} is damaged"* ]]
  run -3 --separate-stderr pfold <<<"$output"
  grep -v '^#' <<<"$output" | diff - <(windows 2 | pfold)
}

@test "the manual's query for DuckDB gives pfold's sums" {
  needs duckdb
  windows 4 >in
  phistory put history in
  sed -n '/^WITH windows/,/;$/p' "$ROOT/man/phistory.1.scd" | sed 's|/var/lib/perfpipe|history|' | duckdb -csv -noheader |
    sort | diff - <(pfold --weight samples --systemd-unit nginx.service in | sed 's/.*;//' |
      awk '{ sum[$1] += $2 } END { for (name in sum) print name "," sum[name] }' | sort)
}

@test "wrong input and options are refused with the way out" {
  run -1 phistory put history <(sample main)
  [[ $output == *'psym --merge --window'* ]]
  run -1 phistory get nowhere
  for words in '' 'show history' 'get history --keep 1d' 'get history --since tuesday' 'put history --label unit=x' \
    'put history --label novalue' 'init history --cluster x' 'get ftp://127.0.0.1/'; do
    # shellcheck disable=SC2086 # they are words
    run -2 phistory $words
  done
}

@test "the systemd unit is valid, and its command stops cleanly at its own signal" {
  needs_perf_events cpu
  unit=$ROOT/packaging/perfpipe.service
  sed "s|/usr/bin/|$BIN/|g" "$unit" >perfpipe.service
  systemd-analyze verify --man=no ./perfpipe.service 2>&1 | expect_nothing
  command=$(sed -n "s/^ExecStart=.* -c '\(.*\)'$/\1/p" "$unit" | sed 's/\$\$/$/g; s/60s/200ms/')
  STATE_DIRECTORY=$PWD/history RECORD='-F 19' PUT="$PWD/history" setsid env --default-signal=INT bash -o pipefail -c "$command" 3>&- &
  windows_stored() { phistory list history | awk '/host=/ { count = $3 } END { print count + 0 }'; }
  is_storing() { (($(windows_stored) > 0)); }
  eventually is_storing
  before=$(windows_stored)
  kill -INT -- -$!
  status_of $!
  grep -q "^SuccessExitStatus=.*\b$status\b" "$unit" || ((status == 0))
  # The windows that were still open have been stored too.
  (($(windows_stored) > before))
}
