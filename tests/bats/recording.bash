# Shared by the tests of pcap-rec.

setup_file() {
  local source=$ROOT/tests/programs/subject.c
  gcc -O1 -pthread -no-pie -o "$BATS_FILE_TMPDIR/subject" "$source"
  gcc -O1 -pthread -fno-omit-frame-pointer -o "$BATS_FILE_TMPDIR/subject-fp" "$source"
}

setup() {
  enter_scratch
  needs_perf_events
  cp "$BATS_FILE_TMPDIR"/subject* .
  STARTED=()
}

teardown() {
  local running
  mapfile -t running < <(jobs -rp | grep -Fxf <(printf '%s\n' "${STARTED[@]}"))
  ((${#running[@]} == 0)) || { kill -KILL "${running[@]}" && wait "${running[@]}"; } 2>/dev/null || true
  [[ -z ${CGROUP-} ]] || eventually rmdir "$CGROUP"
  [[ -z ${PUBLIC-} ]] || rm -rf "$PUBLIC"
}

# start COMMAND...: runs it in the background until the test ends. $! is its id.
start() {
  "$@" 3>&- &
  STARTED+=($!)
}

needs_root() {
  ((EUID == 0)) || skip "this takes root"
}

# Moves to a folder that anyone can use, with pcap-rec and the subject in it.
needs_nobody() {
  needs_root
  [[ $(</proc/sys/kernel/perf_event_paranoid) == 2 ]] || skip "perf_event_paranoid is not 2"
  PUBLIC=$(mktemp -d -p /tmp)
  cp "$BIN/pcap-rec" subject "$PUBLIC"
  chmod -R a+rwx "$PUBLIC"
  cd "$PUBLIC" || return
  export XDG_CACHE_HOME=$PUBLIC/cache
}

as_nobody() {
  setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# A stream that is still growing, or was cut, counts as damaged.
so_far() {
  "$@" 2>/dev/null || (($? == 3))
}

# count_samples FILE [JQ_CONDITION]
count_samples() {
  so_far psym "$1" | jq -n "[inputs | select(.type == \"sample\" and (${2:-true})) | 1] | length"
}

has_samples() {
  local count
  count=$(count_samples "$@") && ((count > 0))
}

count_lost() {
  pevt-decode "$1" | jq -n '[inputs | select((.type | startswith("lost")) and .id != 0).lost] | add // 0'
}

# fold_samples FILE: writes ./folded.
fold_samples() {
  psym --no-inline "$1" | pfold --weight samples >folded
}
