# A file names addresses only if it is the one that ran.
load common
load elf

# build FUNCTION OUTPUT [FLAG...]: all builds have their mark at the same offset.
build() {
  echo "void $1(void) { __asm__(\".ascii \\\"<marked>\\\"\"); } int main(void) { $1(); }" |
    gcc -g -Wl,--build-id "${@:3}" -x c - -o "$2"
}

record() {
  recording_of app "$(offset_of_mark app marked)" >app.ndjson
}

# record_by_inode HOSTNAME [GENERATION]: as the kernel does for a file without a build id, now.
record_by_inode() {
  build original app -Wl,--build-id=none
  {
    host_features "$1"
    printf '{"type":"feature","name":"clock_data","value":{"clockid":1,%s}}\n' \
      "\"wall_clock_ns\":$(date +%s%N),\"clockid_time_ns\":0"
    map_and_samples "$PWD/app" \
      "$(stat -c '"maj":%Hd,"min":%Ld,"ino":%i' app),\"ino_generation\":${2:-0}," \
      "$(offset_of_mark app marked)"
  } >app.ndjson
  sleep 0.05 # file times come from a coarse clock
}

@test "a rebuilt, deleted or unusable file leaves the frame unnamed, each with its reason" {
  build original app
  record
  names <app.ndjson | expect "original"
  truncate -s -100 app
  names <app.ndjson | expect "(file-unreadable)"
  build impostor app
  names --debug symbols <app.ndjson 2>log | expect "(file-changed)"
  grep -F "$PWD/app: refused: its build id is $(build_id_of app)" log
  rm app
  names <app.ndjson | expect "(file-missing)"
  mkfifo app
  names <app.ndjson | expect "(file-unreadable)"
}

@test "the build that ran is found under --symfs, --debug-dir and in perf's cache" {
  build original app
  record
  place=$(build_id_place home/.debug app)
  mkdir -p "root$PWD" flat "$place"
  tee "root$PWD/app" flat/app "$place/elf" <app >/dev/null
  build impostor app
  names --symfs root <app.ndjson | expect "original"
  names --debug-dir flat <app.ndjson | expect "original"
  HOME=$PWD/home names <app.ndjson | expect "original"
}

@test "a short build id that perf padded with zeros still finds its files" {
  build original app -Wl,--build-id=md5
  record
  sed -i "s/$(build_id_of app)/&00000000/" app.ndjson
  mv app "$(build_id_place tree app).debug"
  names --debug-dir tree <app.ndjson | expect "original"
}

@test "without a build id, the same inode is trusted until it is written to" {
  record_by_inode "$(uname -n)"
  names <app.ndjson 2>log | expect "original"
  run ! grep unverified log
  build impostor new -Wl,--build-id=none
  cat new >app
  names <app.ndjson | expect "(file-changed)"
}

@test "without a build id, another inode is refused even if it is older" {
  build impostor old -Wl,--build-id=none
  mkdir folder
  mv old folder/app
  mkdir current
  (cd current && record_by_inode "$(uname -n)")
  mv current previous
  mv folder current
  names <previous/app.ndjson | expect "(file-changed)"
}

@test "a reused inode number is told by its generation" {
  touch probe
  generation=$(lsattr -v probe 2>/dev/null) || skip "this file system has no generations"
  touch app
  record_by_inode "$(uname -n)" $((${generation%% *} ^ 0x55555555))
  names <app.ndjson | expect "(file-changed)"
}

@test "a path alone is used on its own host or under --symfs, and called unverified" {
  build original app -Wl,--build-id=none
  record
  names <app.ndjson 2>log | expect "original"
  grep unverified log
  sed "s/\"$(uname -n)\"/\"elsewhere\"/" app.ndjson >foreign.ndjson
  names <foreign.ndjson | expect "(other-host)"
  mkdir -p "root$PWD"
  names --symfs root <foreign.ndjson | expect "(file-missing)"
  cp app "root$PWD"
  names --symfs root <foreign.ndjson 2>log | expect "original"
  grep unverified log
}

@test "another host's inode number vouches for nothing here" {
  record_by_inode elsewhere
  names <app.ndjson | expect "(other-host)"
}

@test "a file in another mount namespace is reached through its process" {
  unshare -rm true || skip "user namespaces are not allowed"
  build original app
  record
  mv app inside
  build impostor app
  unshare -rm sh -c 'mount --bind inside app && echo >ready && exec sleep 600' 3>&- &
  sleeper=$!
  eventually test -e ready
  run --separate-stderr names < <(sed "s/\"pid\":[0-9]*/\"pid\":$sleeper/" app.ndjson)
  kill $sleeper
  [[ $status == 0 && $output == original ]]
}

@test "two programs that share a build id each keep their own names" {
  build one one -g0
  build two two -g0
  [[ $(build_id_of one) == "$(build_id_of two)" ]] || skip "this linker's ids cover symbols"
  for program in one two; do recording_of $program "$(offset_of_mark $program marked)"; done |
    names | xargs | expect "one two"
}

@test "a rebuild that keeps the build id does not outrank the copy that the recorder kept" {
  needs_perf_events
  spin='(void) { for (volatile int i = 0; i < 50000000; i++); }'
  echo "void original$spin int main(void) { original(); }" | gcc -Wl,--build-id -x c - -o app
  pcap-rec -e cpu-clock:u -o perf.data -- ./app
  sleep 0.05
  objcopy --redefine-sym original=impostor app
  psym perf.data | pfold >folded
  share_at_least 50 ';main;original$' folded
}

@test "a file that is overwritten while psym runs keeps the names of the build that ran" {
  build original app
  build impostor next
  record
  mkfifo events
  psym <events >named 3>&- &
  psym=$!
  {
    cat app.ndjson
    eventually grep -q original named
    cat next >app
    map_and_samples - "" $(($(offset_of_mark app marked) + 1)) | tail -n 1
  } >events
  await $psym
  jq -r 'select(.stack) | .stack[0].sym' named | xargs | expect "original original"
}

@test "the vDSO is this process's own only for a recording of this kernel" {
  /usr/bin/python3 -c '
import sys
line = next(line for line in open("/proc/self/maps") if "[vdso]" in line)
start, end = (int(number, 16) for number in line.split()[0].split("-"))
with open("/proc/self/mem", "rb") as memory:
    memory.seek(start)
    sys.stdout.buffer.write(memory.read(end - start))' >vdso
  offset=0x$(nm -D vdso | awk '/__vdso_clock_gettime/ { print $1 }')
  { host_features "$(uname -n)"; map_and_samples "[vdso]" "" "$offset"; } | names |
    expect "__vdso_clock_gettime"
  { host_features elsewhere; map_and_samples "[vdso]" "" "$offset"; } | names | expect "(other-host)"
  map_and_samples "[vdso]" "\"build_id\":\"$(build_id_of vdso)\"," "$offset" | names |
    expect "__vdso_clock_gettime"
  map_and_samples "[vdso]" '"build_id":"0123456789",' "$offset" | names | expect "(file-missing)"
}

@test "a vDSO's unnamed body takes the name of the function that jumps to it" {
  gcc -shared -nostdlib -s -Wl,--build-id,--eh-frame-hdr -x assembler - -o vdso <<'END'
body:  .cfi_startproc; .ascii "<inbody>"; .cfi_endproc
other: .cfi_startproc; .ascii "<static>"; .cfi_endproc
.globl __vdso_time; .type __vdso_time, @function
__vdso_time: endbr64; jmp body
.size __vdso_time, . - __vdso_time
END
  place=$(build_id_place tree vdso)
  mkdir "$place"
  cp vdso "$place"
  map_and_samples "[vdso]" "\"build_id\":\"$(build_id_of vdso)\"," \
    "$(offset_of_mark vdso inbody)" "$(offset_of_mark vdso static)" |
    names --debug-dir tree | sed 's/(.*)/-/' | xargs | expect "__vdso_time -"
}
