# Debug info is found wherever it lives, and only if it belongs to the binary.
load common
load elf

teardown() {
  if [[ -n ${server:-} ]]; then
    kill "$server"
    await "$server" || true
  fi
}

@test "every DWARF version and layout of both compilers gives the same inlines" {
  needs clang++ ld.lld
  for build in "g++ -gdwarf-2" "g++ -gdwarf-4 -fdebug-types-section" "g++ -flto" \
    "g++ -gsplit-dwarf" "g++ -gsplit-dwarf -gdwarf-4" "g++ -no-pie -ffunction-sections" \
    "clang++ -gdwarf-4" "clang++ -fuse-ld=lld -ffunction-sections" "clang++ -gsplit-dwarf"; do
    echo "with: $build"
    read -ra command <<<"$build"
    build_marked "${command[@]}"
    names <app.ndjson | expect "$WITH_INLINES"
    names --lines <app.ndjson | sed 's/[^;]* //g' |
      expect "marked.cpp:20;marked.cpp:15;marked.cpp:10"
  done
}

@test "a unit without aranges is found beside one that has them" {
  needs clang++
  echo 'int other(void) { return 1; }' | gcc -g -c -x c - -o other.o
  build_marked clang++ other.o
  names <app.ndjson | expect "$WITH_INLINES"
}

@test "compressed sections are read" {
  for format in zlib zlib-gnu zstd; do
    build_marked
    objcopy --compress-debug-sections=$format app
    names --lines <app.ndjson | sed 's/ marked.cpp:[0-9]*//g' | expect "$WITH_INLINES"
  done
}

@test "a compressed section too large for memory is read, and leaves no file behind" {
  printf '.section .debug_str, "MS", @progbits, 1\n.fill 20000000, 1, 65\n.byte 0\n' >padding.s
  build_marked g++ padding.s -Wl,-z,noexecstack
  objcopy --compress-debug-sections=zlib app
  mkdir spool
  TMPDIR=$PWD/spool names <app.ndjson | expect "$WITH_INLINES"
  rmdir spool
}

@test "a missing .dwo costs the inlines but not the function" {
  build_marked g++ -gsplit-dwarf
  rm ./*.dwo
  names <app.ndjson | expect "shop::sell"
}

@test "a debug file is found by build id under --debug-dir, --symfs and ~/.debug" {
  build_marked
  split_debug_file
  mv app.debug kept
  names <app.ndjson | expect "(no-symbols)"
  cp kept "$(build_id_place tree app).debug"
  names --debug-dir tree <app.ndjson | expect "$WITH_INLINES"
  cp kept "$(build_id_place root/usr/lib/debug app).debug"
  names --symfs root <app.ndjson | expect "$WITH_INLINES"
  place=$(build_id_place home/.debug app)
  mkdir "$place"
  cp kept "$place/debug"
  HOME=$PWD/home names <app.ndjson | expect "$WITH_INLINES"
}

@test "a debug file of another build is refused, and --debug symbols says so" {
  build_marked g++ -O1
  objcopy --only-keep-debug app other.debug
  build_marked
  strip app
  cp other.debug "$(build_id_place tree app).debug"
  objcopy --add-gnu-debuglink=other.debug app
  names --debug-dir tree --debug symbols <app.ndjson 2>log | expect "(no-symbols)"
  grep -F "other.debug: refused: its build id is $(build_id_of other.debug)" log
}

@test "a debuglink is followed to each usual place, and checked by CRC without a build id" {
  build_marked g++ -Wl,--build-id=none
  split_debug_file
  objcopy --add-gnu-debuglink=app.debug app
  names <app.ndjson | expect "$WITH_INLINES"
  mkdir .debug tree
  mv app.debug .debug
  names <app.ndjson | expect "$WITH_INLINES"
  mv .debug/app.debug tree
  names --debug-dir tree <app.ndjson | expect "$WITH_INLINES"
  echo >>tree/app.debug
  names --debug-dir tree <app.ndjson | expect "(no-symbols)"
}

@test "dwz's shared file is found, in both formats, and another in its place is not used" {
  needs dwz
  for format in --no-dwarf-5 --dwarf-5; do
    build_marked
    cp app twin
    dwz ${format/--no-dwarf-5/} -m shared -M shared app twin
    names <app.ndjson | expect "$WITH_INLINES"
    mkdir -p tree
    mv shared tree
    names --debug-dir tree <app.ndjson | expect "$WITH_INLINES"

    sed 's/weigh/wrong/g; s/read/fake/g' "$ROOT/tests/programs/marked.cpp" | g++ -O2 -g -x c++ - -o a
    cp a b
    dwz ${format/--no-dwarf-5/} -m shared a b
    names <app.ndjson | expect "shop::sell"
    rm shared
  done
}

@test "MiniDebugInfo adds to the exported symbols" {
  build_marked g++ -rdynamic
  recording_of app "$(offset_of_mark app static)" "$(offset_of_mark app direct)" >both.ndjson
  split_debug_file --strip-debug --strip-symbol=_ZN4shop4sellEi
  xz app.debug
  objcopy --add-section .gnu_debugdata=app.debug.xz app
  names <both.ndjson | xargs | expect "tidy shop::sell"
}

@test "a debug file stands in for a binary that is gone, whichever linker laid it out" {
  needs ld.lld ld.gold ld.mold
  for flags in -fuse-ld={bfd,gold,lld,mold}\ {-pie,-no-pie} "-Wl,-z,max-page-size=0x200000"; do
    echo "with: $flags"
    read -ra words <<<"$flags"
    build_marked g++ "${words[@]}"
    objcopy --only-keep-debug app "$(build_id_place tree app).debug"
    rm app
    names --debug-dir tree <app.ndjson | expect "$WITH_INLINES"
  done
}

@test "corrupt binaries and debug info give unnamed frames, never a crash" {
  build_marked
  objcopy --compress-debug-sections=zlib app zlib
  objcopy --compress-debug-sections=zstd app zstd
  mkdir root
  /usr/bin/python3 "$ROOT/tests/programs/mutate_elf.py" root 150 app zlib zstd >mutants.ndjson
  psym --symfs root --lines mutants.ndjson 2>log | jq -c 'select(.type == "sample")' >samples
  [[ $(wc -l <samples) == $(grep -c '"sample"' mutants.ndjson) ]]
  grep -q '"sym":"shop::sell"' samples
  grep -q '"why":"file-unreadable"' samples
}

free_port() {
  /usr/bin/python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# Serves the folder ./served with the real debuginfod, once that knows the given build id.
serve() {
  needs debuginfod debuginfod-find
  local port
  port=$(free_port)
  debuginfod -v -p "$port" -d :memory: -c 1 -F served >server.log 2>&1 3>&- &
  server=$!
  export DEBUGINFOD_URLS=http://127.0.0.1:$port no_proxy=127.0.0.1
  eventually is_served "$@" || { cat server.log && false; }
}

# Each question gets a cache of its own, since the client remembers a miss.
is_served() {
  DEBUGINFOD_CACHE_PATH=$(mktemp -dp "$PWD") debuginfod-find "$@" >/dev/null
}

@test "debuginfod is asked only for sampled objects that lack local symbols" {
  build_marked g++ -O1
  strip --strip-debug app -o with-symbols
  build_marked g++ -Os
  strip app -o unsampled
  build_marked
  split_debug_file
  mkdir served
  mv app.debug served
  serve debuginfo "$(build_id_of app)"

  { cat app.ndjson; recording_of unsampled; recording_of with-symbols "$(offset_of_mark with-symbols static)"; } |
    names | expect "$WITH_INLINES"$'\n'"tidy"
  run ! grep -e "$(build_id_of unsampled)" -e "$(build_id_of with-symbols)" server.log
}

@test "debuginfod supplies a binary that is gone, and dwz's shared file" {
  needs dwz
  build_marked
  cp app twin
  dwz -m shared -M /nowhere/shared app twin
  mkdir served
  mv app shared served
  serve debuginfo "$(build_id_of served/shared)"
  eventually is_served executable "$(build_id_of twin)"
  names <app.ndjson | expect "$WITH_INLINES"
}

@test "a download shows its progress on a terminal" {
  needs script
  build_marked
  split_debug_file
  mkdir served
  mv app.debug served
  serve debuginfo "$(build_id_of app)"
  script -qec 'psym app.ndjson -o named' /dev/null >screen
  grep -a 'debuginfod: app: ' screen
}

@test "a silent debuginfod server is given up on, once" {
  build_marked g++ -O1
  strip app -o other
  build_marked
  strip app
  /usr/bin/python3 -c '
import socket, time
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
time.sleep(600)' >port 3>&- &
  server=$!
  eventually test -s port
  { cat app.ndjson; recording_of other "$(offset_of_mark other static)"; } |
    DEBUGINFOD_URLS=http://127.0.0.1:$(<port) no_proxy=127.0.0.1 DEBUGINFOD_TIMEOUT=1 names 2>log |
    xargs | expect "(no-symbols) (no-symbols)"
  [[ $(grep -c "debuginfod took too long" log) == 1 ]]
}
