#!/usr/bin/env bats

load common

PROGRAMS=$ROOT/tests/programs/annotate

setup_file() {
  [[ $HOSTTYPE == x86_64 ]] || return 0
  set -o pipefail
  cd "$BATS_FILE_TMPDIR" || return
  export XDG_CACHE_HOME=$PWD/cache HOT=$PWD/hot STREAM=$PWD/hot.json
  gcc -O2 -g "$PROGRAMS/hot.c" -o hot
  may_sample user || return 0
  pcap-rec -q -e cpu-clock:u -F 2000 -d -o hot.data -- ./hot >/dev/null
  psym hot.data >hot.json
}

setup() {
  needs_x86 "ptype and pannotate decode only x86-64"
  enter_scratch
  needs_perf_events
}

# samples_on BINARY NAME [OFFSET...]: a sample at each offset of that function, or at its start.
samples_on() {
  local id address offset start
  id=$(readelf -n "$1" | awk '/Build ID/ { print $3 }')
  start=$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')
  for offset in "${@:3}"; do
    printf -v address %#x $((0x$start + offset))
    jq -nc --arg dso "$(realpath "$1")" --arg sym "$2" --arg id "$id" --arg at "$address" \
      --argjson off "$offset" '{type: "sample", event: "cpu-clock:u", comm: "x",
        stack: [{ip: $at, sym: $sym, off: $off, dso: $dso, build_id: $id, dso_off: $at}]}'
  done
}

# build_copy COMPILER FLAG...: builds tree/hot.c, and makes up one.json with a sample on it.
build_copy() {
  mkdir tree
  cp "$PROGRAMS/hot.c" tree
  touch -d '1 minute ago' tree/hot.c
  "$@" -O2 -g tree/hot.c -o hot
  samples_on hot walk 0 >one.json
}

shows_source() {
  pannotate --percent-limit 0 "$@" one.json >listing
  grep -F '// follows' listing
}

# line_with WORDS FILTER: applies the filter to the row of the line whose comment that is.
line_with() {
  jq -se --arg words "// $1" \
    "map(select(.kind == \"line\" and (.text // \"\" | endswith(\$words))))[0] | $2"
}

@test "shares equal perf annotate's" {
  needs perf
  perf record -q -e cpu-clock:u -F 2000 -o perf.data "$HOT" 8
  perf annotate --stdio -s walk -i perf.data |
    awk '$2 == ":" && $1 > 0 && $3 ~ /^[0-9a-f]+:$/ { print "0x" $3, $1 }' >theirs
  [ -s theirs ]
  for merge in "" --merge; do
    psym $merge perf.data | pannotate --asm --json walk |
      jq -r 'select(.kind == "instruction" and .self > 0) | "\(.address): \(.self_percent)"' |
      LC_ALL=C awk '{ printf "%s %.2f\n", $1, $2 }' | diff theirs -
  done
}

@test "instructions agree with objdump's in both syntaxes" {
  gcc -O2 -static-pie "$PROGRAMS/hot.c" -o static
  # These hold integer, string, x87, SSE, AVX and AVX-512 instructions.
  for name in main _int_malloc __vfprintf_internal __printf_fp_l __strlen_evex __strcmp_sse42 \
    __memmove_avx512_unaligned_erms __memchr_avx2 __mpn_mul_1; do
    samples_on static $name 0
  done >static.json
  for syntax in att intel; do
    pannotate -n 99 --asm --json -M $syntax static.json |
      /usr/bin/python3 "$PROGRAMS/like_objdump.py" static $syntax 3000
  done
}

@test "lines lead their instructions, and inlined code says where it is from" {
  pannotate "$STREAM" >listing
  grep -x "walk in $HOT" listing
  grep -x 'This event blames the instruction after the slow one.' listing
  grep -E '^ +[0-9.]+% +19 +sum = scaled\(sum \+ node->weight\);' listing
  grep -A 9 -E '% +inlined scaled, hot.c:13:  return value' listing | grep -w imul
  grep -E '… [0-9]+ lines' listing
  run ! grep $'\e' listing
}

@test "calls and data are named, and jump targets labelled" {
  pannotate --asm --percent-limit 0 walk main "$STREAM" >listing
  grep -E 'call +[0-9a-f]+ <walk>' listing
  grep -E 'call +[0-9a-f]+ <puts@plt>' listing
  grep -E '\(%rip\) +# rounds' listing
  read -r address label < <(sed -n 's/.* jne *\([0-9a-f]*\) <\(\.L[0-9]*\)>.*/\1 \2/p' listing)
  grep -F "$address  $label:" listing
  run ! grep -E '…|// follows' listing
}

@test "--source shows no instructions, and folded rows keep their share" {
  pannotate --source walk "$STREAM" >listing
  grep -F '// scales' listing
  run ! grep -w imul listing
  pannotate --asm --percent-limit 99 walk "$STREAM" | grep -E '^ +100.00% .*… [0-9]+ instructions'
}

@test "a line shows the share beneath it, once for each sample of a recursion" {
  pannotate --json main descend "$STREAM" >rows
  line_with "three quarters" '.beneath_percent > 60 and .beneath_percent < 90' <rows
  line_with "one quarter" '.beneath_percent > 10 and .beneath_percent < 40' <rows
  line_with recurses '.beneath_percent > 95 and .beneath_percent <= 100' <rows
  pannotate --json --percent-type global descend "$STREAM" | line_with recurses '.beneath_percent < 40'
}

@test "callers are placed after a merge, and without maps where they ran themselves" {
  pannotate --json main "$STREAM" >whole
  XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache psym --merge "$BATS_FILE_TMPDIR/hot.data" |
    pannotate --json -d main | diff <(jq -c 'del(.data)' whole) <(jq -c 'del(.data)')
  jq -c 'select(.type == "sample" and .stack[0].sym != "main")' "$STREAM" >bare.json
  pannotate main bare.json | grep -F 'does not say which file was mapped'
  samples_on "$HOT" main 0 | pannotate --json main bare.json - | line_with "one quarter" '.beneath > 0'
}

@test "two builds at one path are kept apart" {
  gcc -O2 -g "$PROGRAMS/hot.c" -o first
  gcc -O1 -g "$PROGRAMS/hot.c" -o second
  for build in first second; do
    cp $build hot
    pcap-rec -q -e cpu-clock:u -- ./hot 4 2>/dev/null | psym
    rm hot
  done >both.json
  pannotate --json walk both.json | jq -s 'map(select(.kind == "function" and .notes == null)) | length' | expect 2
}

@test "with -d, an access has its type and member" {
  pannotate --percent-limit 0 walk "$STREAM" | grep -E 'mov +0x8\(%r..\),%r.. +# struct node: next'
  samples_on "$HOT" walk 0 >one.json
  pannotate --percent-limit 0 one.json >plain
  run ! grep -F 'node: next' plain
  pannotate --percent-limit 0 -d one.json | grep -F '# struct node: next'
}

@test "rows follow their schema, and add up" {
  pannotate --json walk main "$STREAM" >rows
  "$ROOT/tests/validate-schemas" --complete <rows | expect annotation
  jq -se 'map(select(.sym == "walk")) | [map(select(.kind == "function")),
    map(select(.depth == 0)), map(select(.kind == "instruction"))] | map(map(.samples) | add) |
    .[0] > 0 and (unique | length) == 1' rows
}

@test "names, patterns and inlined functions select; a miss names what is near" {
  for name in walk 'wal.$' scaled; do
    pannotate --json "$name" "$STREAM" | jq -r 'select(.kind == "function") | .sym' | expect walk
  done
  run -1 pannotate wlak "$STREAM"
  [[ $output == *walk* ]]
  run -1 pannotate --comm nobody "$STREAM"
  run -2 pannotate --source --asm "$STREAM"
  run -2 pannotate --prefix-map old "$STREAM"
}

@test "without a checksum, a source file that is newer than the binary is not shown" {
  build_copy gcc
  shows_source
  touch -d '1 minute' tree/hot.c
  run ! shows_source
  grep -F "$PWD/tree/hot.c is not shown: it is newer than the binary" listing
  grep -E '^ +20$' listing
}

@test "a checksum decides, whatever the dates" {
  needs clang
  build_copy clang -gz
  touch -d '1 minute' tree/hot.c
  shows_source
  sed -i '1i // one line more' tree/hot.c
  touch -d '1 hour ago' tree/hot.c
  run ! shows_source
  grep -F "is not shown: it differs from the file that was compiled" listing
}

@test "--source-dir and --prefix-map find a tree that was moved" {
  build_copy gcc
  mv tree moved
  run ! shows_source
  grep -F -- --source-dir listing
  shows_source --source-dir moved
  shows_source --prefix-map "$PWD/tree=moved"
  shows_source --prefix-map "$PWD/tree/=$PWD/moved/"
  run ! shows_source --prefix-map "$PWD/tre=moved"
}

@test "source text stays text, and CRLF reads as LF" {
  build_copy gcc
  sed -i 's/$/\r/; s/follows/follows \x1b[2J/' tree/hot.c
  touch -d '1 hour ago' tree/hot.c
  shows_source | grep -E '20 .*follows \\x1b\[2J$'
}

@test "a binary that was rebuilt gives offsets alone" {
  build_copy gcc
  gcc -O1 -g tree/hot.c -o hot
  pannotate one.json >listing
  grep -x 'No instructions: the file has changed since it ran' listing
  grep -E '^ 100.00% +\+0x0$' listing
}

@test "a frame that is only a name gets no made-up offset" {
  echo '{"type":"sample","event":"x","comm":"x","stack":[{"ip":"0x1","sym":"f"}]}' | pannotate >listing
  grep -F '100.0% of all is its own (1 sample)' listing
  run ! grep -F +0x listing
}

@test "a binary that is overwritten while samples come in is not read as the old one" {
  build_copy gcc
  pannotate --asm --percent-limit 0 one.json | grep -E '^ +[0-9a-f]+  ' >before
  mkfifo input
  pannotate --asm --percent-limit 0 --debug symbols <input >listing 2>log &
  {
    cat one.json
    eventually grep -q "$PWD/hot" log
    sed -i '1i // one line more' tree/hot.c
    gcc -O0 -g tree/hot.c -o other
    cp other hot
    cat one.json
  } >input
  await $!
  grep -E '^ +[0-9a-f]+  ' listing | diff before -
  grep -F 'hot.c is not shown: it is newer than the binary' listing
}

@test "code from a jitdump gets instructions alone" {
  needs node
  pcap-rec -q -e cpu-clock:u -o node.data -- node --perf-prof -e '
    function mix(n) { let x = 1; for (let i = 0; i < n; i++) x = Math.imul(x, 48271) ^ i; return x }
    for (let round = 0; round < 200; round++) mix(1e6)'
  psym node.data | pannotate -n 1 mix >listing
  grep -E 'imul +.0xbc8f,' listing
  run ! grep -F 'No instructions' listing
}

@test "a stripped function gets instructions alone" {
  strip "$HOT" -o stripped
  objcopy --remove-section .note.gnu.build-id stripped
  pcap-rec -q -e cpu-clock:u -- ./stripped 4 2>/dev/null | psym | pannotate -n 1 --percent-limit 0 >listing
  grep -F 'No lines' listing
  grep -w imul listing
  grep -w ret listing
}

@test "another architecture gets lines alone" {
  needs clang ld.lld
  printf '%s\n' 'long twice(long x) {' '  return x + x;  // adds' '}' >twice.c
  clang --target=aarch64-linux-gnu -O1 -g -shared -nostdlib -fuse-ld=lld \
    -Wl,--build-id,-z,separate-loadable-segments twice.c -o twice.so
  samples_on twice.so twice 0 | pannotate >listing
  grep -x 'No instructions: only x86-64 is decoded' listing
  grep -E '^ 100.00% +2 +return x \+ x;' listing
}

@test "a kernel function is shown from the file with its build id" {
  id=$(readelf -n "$HOT" | awk '/Build ID/ { print $3 }')
  samples_on "$HOT" walk 0 | jq -c '.stack[0] += {kernel: true, dso: "[walker]"}' >module.json
  pannotate module.json | grep -F "the kernel's file is not here"
  install -D "$HOT" "debug/.build-id/${id:0:2}/${id:2}"
  pannotate --debug-dir debug --percent-limit 0 module.json | grep -w imul
}

@test "a terminal gets colour, unless NO_COLOR is set" {
  NO_COLOR='' on_terminal 120 40 "pannotate $STREAM" | grep -F $'\e[31m'
  NO_COLOR=1 on_terminal 120 40 "pannotate $STREAM" >plain
  grep -F '// follows' plain
  run ! grep $'\e' plain
}
