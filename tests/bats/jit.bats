#!/usr/bin/env bats
# Which list names generated code, and when.

load jit

setup() {
  enter_scratch
  needs_perf_events
  cp "$(compiled jit/generator.c -O1 -g -pthread)" generator
}

teardown() {
  touch go
  [[ ! -e pids ]] || sed 's|.*|/tmp/perf-&.map|' pids | xargs rm -f
}

@test "each image of a pid has its own perf map, whether the next adds to the file or rewrites it" {
  for how in append rewrite; do
    live -- ./generator rewrite first run one 300 exec "$how" second run two 300
    share_at_least 35 '^one;.*;main;enter;first$' folded
    share_at_least 35 '^two;.*;main;enter;second$' folded
    never '^one;.*second|^two;.*first'
    same_from_file
  done

  pbuildid --collect collected out.data
  rm -r cache "/tmp/perf-$(tail -n 1 pids).map"
  psym --debug-dir collected out.data | pfold --weight samples | grep ';enter;' | diff <(grep ';enter;' folded) -
}

@test "without the recorder's copy, a program does not get its successor's names" {
  live -N -- ./generator rewrite first run one 200 exec rewrite second run two 200
  share_at_least 35 '^two;.*;second$' folded
  never '^one;.*second|^two;.*first'
  same_from_file
}

@test "a process that gets the pid of an earlier one has a list of its own" {
  ((EUID == 0)) || skip "needs root"
  live -- ./generator again append first run one 150 'then' append second run two 150
  jq 'select(.comm == "two").pid' named.ndjson | sort -u >>pids
  share_at_least 35 '^one;.*;first$' folded
  share_at_least 35 '^two;.*;second$' folded
  never '^one;.*second|^two;.*first'
}

@test "a perf map that is older than its process is another's" {
  "${RECORD[@]}" -N -o out.data -- ./generator rewrite listed run one 100
  psym out.data | pfold --weight samples >folded
  share_at_least 70 ';enter;listed$' folded
  touch -d '1 minute ago' "/tmp/perf-$(<pids).map"
  psym out.data | pfold --weight samples >folded
  share_at_least 70 ';enter;\[anon\]$' folded
}

@test "a fork inherits what was listed before it" {
  live -- ./generator rewrite parents fork run child 200
  share_at_least 80 '^child;.*;enter;parents$' folded
}

@test "a perf map names code in a file that is not ELF" {
  live -- ./generator file rewrite in_file run one 200
  share_at_least 80 ';enter;in_file$' folded
}

# bats test_tags=threads
@test "a sample waits for a buffered jitdump, and other threads' samples do not" {
  for cache in --quiet --no-cache; do
    rm -f go named.ndjson
    live "$cache" -- ./generator dump first flush run one 150 dump second run two 150 native 100 await go &
    eventually grep -q '"sym":"native"' named.ndjson
    run -1 grep '"comm":"two".*"jit":true' named.ndjson
    touch go
    await $!
    share_at_least 25 '^one;.*;first$' folded
    share_at_least 25 '^two;.*;second$' folded
    never '^one;.*second|^two;.*first'
  done
}

@test "psym finds a live list in a container's own /tmp, and in its working directory" {
  unshare -rmpf true || skip "no namespaces"
  for list in rewrite dump; do
    rm -f go named.ndjson
    # shellcheck disable=SC2016 # the inner shell expands it
    live -N -- unshare -rmpf sh -c 'exec 3<generator 4<.; mount -t tmpfs none /tmp; cd /tmp
      cat <&3 >generator; chmod +x generator
      ./generator "$0" inside run one 200 native 50 await /proc/self/fd/4/go' "$list" &
    eventually grep -q '"sym":"native"' named.ndjson
    touch go
    await $!
    share_at_least 60 ';inside$' folded
  done
}

@test "a jitdump that its writer never finished names nothing after its last record" {
  live -- ./generator dump first flush run one 150 dump "$(printf 'second%05000d' 0)" run two 150 die
  never '^two;.*first'
  share_at_least 35 '^one;.*;first$' folded
  grep -q jit-list-behind summary
}

@test "another user's file or link is no list, for psym or for pbuildid" {
  ((EUID == 0)) || skip "needs root"
  as_nobody() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
  "${RECORD[@]}" -o out.data -- ./generator run one 100
  map=/tmp/perf-$(cat pids).map
  rm -f "$map" # An earlier process with this pid may have left one.
  echo '200000000 40 planted' | as_nobody tee "$map"
  psym out.data 2>summary | pfold >folded
  never planted
  grep -q jit-list-foreign summary

  mv "$map" secret
  as_nobody ln -s "$PWD/secret" "$map"
  pbuildid --collect collected out.data
  run -1 grep -r planted collected
}

@test "--jit adds to the user's variables, and without it they are untouched" {
  export NODE_OPTIONS=--no-warnings DOTNET_PerfMapEnabled=3 TMPDIR=$PWD
  "${RECORD[@]}" -o out.data -- env | grep -v '^_=' | sort | diff <(env | grep -v '^_=' | sort) -
  "${RECORD[@]}" --jit -o out.data -- env >variables
  grep -q '^NODE_OPTIONS=--perf-prof .* --no-warnings$' variables
  grep '^DOTNET' variables | expect DOTNET_PerfMapEnabled=3
  grep -q '^ERL_FLAGS=+JPperf true$' variables
  run -2 ls -d pcap-rec-*
  run -2 pcap-rec --jit -N -o out.data -- true
  run -2 pcap-rec --jit -o out.data -p $$
}
