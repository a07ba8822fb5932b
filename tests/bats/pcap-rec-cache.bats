#!/usr/bin/env bats
# Keeping what ran.

load common
load recording

# build NAME FILE [FLAG]: the subject, with its busy function under another name.
build() {
  gcc -O1 -pthread "-Dspin=$1" -o "$2" "${@:3}" "$ROOT/tests/programs/subject.c"
}

# bats test_tags=threads
@test "a deleted binary is named, from a private cache" {
  umask 022
  pcap-rec -o out.data -- ./subject spin
  rm subject
  fold_samples out.data
  share_at_least 80 ';main;spin' folded
  find "$XDG_CACHE_HOME" ! -type l -perm /077 | expect_nothing
}

@test "--no-cache keeps nothing" {
  pcap-rec --no-cache -o out.data -- ./subject spin 10
  [[ ! -e $XDG_CACHE_HOME ]]
}

@test "a binary that was deleted before -p is named" {
  start ./subject spin 60000
  eventually grep -q subject /proc/$!/comm
  rm subject
  pcap-rec -p $! --duration 0.3 -o out.data
  kill $!
  fold_samples out.data
  share_at_least 80 ';main;spin' folded
}

# bats test_tags=threads
@test "each version of a file without a build id keeps its own names" {
  build first app -Wl,--build-id=none
  build second next -Wl,--build-id=none
  pcap-rec -o out.data -- sh -c './app spin 200; cat next >app; ./app spin 200'
  cat subject >app
  fold_samples out.data
  share_at_least 30 ';main;first' folded
  share_at_least 30 ';main;second' folded
}

@test "a binary that only its mount namespace has is named" {
  unshare -rm true || skip "no mount namespaces"
  build inside other
  pcap-rec -o out.data -- unshare -rm sh -c 'mount --bind other subject && ./subject spin 200'
  rm other
  fold_samples out.data
  share_at_least 70 ';main;inside' folded
}

@test "a JIT map is kept from a container, though it is written last and then deleted" {
  needs_x86 "the program generates x86 code"
  unshare -rmpf true || skip "no namespaces"
  pcap-rec -o out.data -- unshare -rmpf sh -c 'mount -t tmpfs none /tmp && ./subject jit 400'
  fold_samples out.data
  share_at_least 70 ';count_down' folded
}

@test "the cache stays under its cap" {
  pcap-rec --cache-size 100K -o out.data -- ./subject spin 10
  (($(find "$XDG_CACHE_HOME" -type f -exec cat {} + | wc -c) <= 102400))
}

# bats test_tags=threads
@test "a cache that cannot be written spoils no recording" {
  XDG_CACHE_HOME=/dev/null run -0 pcap-rec -o out.data -- ./subject spin 30
  [[ $(grep -c 'not all binaries are cached' <<<"$output") == 1 ]]
  has_samples out.data
}

@test "a stripped file does not replace a copy with symbols" {
  pcap-rec -o out.data -- ./subject spin
  strip subject
  pcap-rec -o later.data -- ./subject spin 30
  rm subject
  fold_samples out.data
  share_at_least 80 ';main;spin' folded
}
