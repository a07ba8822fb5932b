# Names are neither lost nor mixed up when files change, disks fill or other programs fail.
load common
load elf

teardown() {
  [[ -z ${server-} ]] || kill "$server"
}

# build_phases PREFIX OUTPUT [FLAG...]: its two functions each take 6000 page faults, in turn.
build_phases() {
  gcc -O1 -fno-ipa-icf "${@:3}" -x c - -o "$2" <<END
#include <sys/mman.h>
#define PHASE(name) __attribute__((noinline)) void name(char* page) { \
  for (int i = 0; i < 6000; i++) *(volatile char*)page = 1, madvise(page, 4096, MADV_DONTNEED); }
PHASE($1_early)
PHASE($1_late)
int main(void) {
  char* page = mmap(0, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  $1_early(page), $1_late(page);
}
END
}

record() {
  needs_perf_events
  pcap-rec -q -e page-faults:u -c "${PERIOD:-1}" --call-graph fp "$@"
}

# Prints what the leaves in the program itself are called, or why they have no name.
leaves() {
  jq -r '.stack[0]? // empty | select(.dso // "" | test("/(app|one|two)$")) | .sym // .why' |
    grep -E '_early|_late|file-' | uniq | xargs
}

# during COMMAND...: runs it while the stage before is in the middle of its output.
during() {
  head -n 500 >/dev/null
  "$@"
  sleep 0.02 # A write in place is looked for once in a tick.
  tail -n +2
}

@test "a binary that is overwritten while psym runs is named from the store, or not at all" {
  build_phases old original
  build_phases new larger -g
  for change in "cp larger app" "truncate -s 0 app" "dd if=larger of=app conv=notrunc status=none"; do
    read -ra command <<<"$change"
    cp original app
    touch -d '2 days ago' app # so that it is mapped, not read
    record -o app.data -- ./app
    psym app.data | during "${command[@]}" | leaves | expect "old_early old_late"

    cp original app
    touch -d '2 days ago' app
    XDG_CACHE_HOME=$PWD/none psym app.data 2>log | during "${command[@]}" | leaves |
      expect "old_early file-changed"
    grep -q 'app was overwritten while it was being read' log
  done
}

@test "text that is cut or overwritten while it is read is damaged from there on" {
  seq 50000 | sed 's/.*/{"type":"sample","event":"e","pid":1,"tid":1,"period":1,"ip":"0x&"}/' >whole
  sed 's/"pid":1/"pid":2/' whole >other
  for change in "truncate -s 0" "cp other"; do
    read -ra command <<<"$change"
    cp whole read.ndjson
    status=0
    psym read.ndjson 2>log | during "${command[@]}" read.ndjson >rest || status=$?
    [[ $status == 3 ]]
    grep -q 'cut or overwritten while it was being read' log
    run ! grep '"pid":2' rest
  done
}

@test "programs with one build id each get their own names from the store" {
  for name in one two; do
    build_phases $name $name -Wl,--build-id=0x0123456789abcdef
    PERIOD=100 record -o $name.data -- ./$name
  done
  PERIOD=100 record -o both.data -- sh -c './one; ./two; cp two one; ./one'
  rm one two
  psym one.data | leaves | expect "one_early one_late"
  psym two.data | leaves | expect "two_early two_late"
  psym both.data | leaves | expect "one_early one_late two_early two_late two_early two_late"
}

@test "a stripped program takes no names from another with its build id" {
  build_phases one one -Wl,--build-id=0x0123456789abcdef
  build_phases two two -Wl,--build-id=0x0123456789abcdef -O0 -s
  PERIOD=100 record -o both.data -- sh -c './one; ./two'
  psym both.data | jq -r '.stack[0]? // empty | select(.dso // "" | endswith("/two")) | .why' |
    sort -u | expect no-symbols
}

@test "inlines are found when TMPDIR has no room" {
  printf '.section .debug_str, "MS", @progbits, 1\n.fill 20000000, 1, 65\n.byte 0\n' >padding.s
  build_marked g++ padding.s -Wl,-z,noexecstack -Wl,--compress-debug-sections=zlib
  (trap '' XFSZ && ulimit -f 100 && names <app.ndjson) | expect "$WITH_INLINES"
}

@test "the file of a killed perf is named where its inode is, until that is written to" {
  build_marked g++ -Wl,--build-id=none
  generation=$(lsattr -v app 2>/dev/null | cut -d' ' -f1) || generation=0
  identity="$(stat -c '"maj":%Hd,"min":%Ld,"ino":%i' app),\"ino_generation\":$generation,"
  now=$(python3 -c 'import time; print(time.monotonic_ns())')
  map_and_samples "$PWD/app" "$identity" $(($(offset_of_mark app direct) - 8)) |
    sed "s/\"time\":[0-9]*/\"time\":$now/" >killed.ndjson
  names <killed.ndjson 2>log | expect "$WITH_INLINES"
  grep -q unverified log
  sed 's/"ino":/&1/' killed.ndjson | names | expect "(other-host)"
  touch -d tomorrow app
  names <killed.ndjson | expect "(file-changed)"
}

# piece SECOND [EVENT_ID]: one of perf's, in which a child of app.ndjson's process takes a sample.
piece() {
  echo '{"type":"header","version":1}'
  echo '{"type":"feature","name":"cmdline","value":["perf","record","--switch-output=1s"]}'
  echo '{"type":"attr","event":"e","ids":['"${2:-7}"']}'
  if (($1 == 1)); then
    jq -c 'select(.type == "mmap2") | ., {type: "comm", pid, tid, time, comm: "app"},
      {type: "fork", pid: 5, tid: 5, ppid: .pid, ptid: .tid, time}' app.ndjson
  fi
  jq -c --argjson second "$1" 'select(.type == "sample") | .pid = 5 | .tid = 5 |
    .time = ($second + (0.1, 0.9)) * 1e9' app.ndjson
}

@test "pieces of one run inherit its maps, but not across a gap or from another run" {
  build_marked
  { piece 1 && piece 2 && piece 3; } | psym --no-inline | pfold | expect "app;shop::sell 6"
  { piece 1 && piece 3; } | names --no-inline 2>log | uniq | xargs | expect "shop::sell (no-map)"
  grep -q 'give them all, in order' log
  { piece 1 && piece 2 8; } | names --no-inline | uniq | xargs | expect "shop::sell (no-map)"
}

@test "a debuginfod server's failure is shown, and not remembered as a miss" {
  build_marked
  split_debug_file
  mv app.debug served
  python3 "$ROOT/tests/programs/flaky_debuginfod.py" served 503 silence 200 >port 3>&- &
  server=$!
  eventually test -s port
  DEBUGINFOD_URLS=http://127.0.0.1:$(<port)
  export DEBUGINFOD_URLS no_proxy=127.0.0.1 DEBUGINFOD_RETRY_LIMIT=0 DEBUGINFOD_CACHE_PATH=$PWD/downloads
  names <app.ndjson 2>log | expect "(no-symbols)"
  grep -q 'debuginfod failed over .*HTTP status 503' log
  DEBUGINFOD_MAXTIME=1 names <app.ndjson 2>log | expect "(no-symbols)"
  grep -q 'debuginfod took too long' log
  names <app.ndjson | expect "$WITH_INLINES"
}
