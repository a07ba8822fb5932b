load common
load elf

ID_A=aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa01
ID_B=bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb02

# map PATH ID [OFFSET...]
map() {
  map_and_samples "$1" "\"build_id\":\"$2\"," "${@:3}"
}

# build_spinner OUTPUT [FLAG...]
build_spinner() {
  cat >spin.c <<'END'
static inline __attribute__((always_inline)) void hot(void) {
  for (volatile int i = 0; i < 60000000; i++);
}
int main(void) { hot(); }
END
  gcc -O1 -g -Wl,--build-id,--no-as-needed spin.c "${@:2}" -o "$1"
}

@test "an ELF file's id is the one that readelf shows, at its true length" {
  for style in sha1 md5 0x0123456789abcdef 0x"$ID_A$ID_B"; do
    build_spinner app -Wl,--build-id="$style"
    pbuildid --format ids app | expect "$(build_id_of app)"
    pbuildid -v app | expect "$(build_id_of app) app"
    pbuildid --format ids < <(cat app) | expect "$(build_id_of app)"
  done
}

@test "an ELF file without an id, or cut short, fails with the reason" {
  build_spinner app
  build_spinner bare -Wl,--build-id=none
  run -1 --separate-stderr pbuildid --format ids bare app
  [[ $output == "$(build_id_of app)" ]]
  run -1 pbuildid bare
  [[ $output == *"bare has no build id"* ]]
  truncate -s 2000 app
  run -1 pbuildid app
  [[ $output == *"cut short"* ]]
}

@test "-k is the running kernel's id, as perf reads it" {
  needs perf
  pbuildid -k -v | expect "$(perf buildid-list -k) [kernel.kallsyms]"
}

@test "-m lists loaded modules" {
  unshare -rm true || skip "user namespaces are not allowed"
  build_spinner app
  mkdir -p module/{snd_pcm/notes,loose/notes,builtin}
  objcopy -O binary -j .note.gnu.build-id app module/loose/notes/.note.gnu.build-id
  cp module/{loose,snd_pcm}/notes/.note.gnu.build-id
  unshare -rm sh -c 'mount --bind module /sys/module && pbuildid -m -v' |
    grep -F "$(build_id_of app) [loose]"
  unshare -rm sh -c 'mount --bind module /sys/module && pbuildid -m --format ids' |
    expect "$(build_id_of app)"
}

@test "a terminal gets a table, in which a path cannot steer it" {
  needs script
  map '/lib/a\u001b[2J.so' $ID_A >in.ndjson
  on_terminal 200 24 'pbuildid in.ndjson' | expect "$ID_A /lib/a\\x1b[2J.so"
}

@test "two builds at one path are both listed, and one build at two paths is one key" {
  { map /bin/app $ID_A; map /bin/app $ID_B; map /bin/app $ID_A; map /bin/copy $ID_A; } >in.ndjson
  pbuildid -v in.ndjson | expect "$ID_A /bin/app"$'\n'"$ID_B /bin/app"$'\n'"$ID_A /bin/copy"
  pbuildid --format ids in.ndjson | xargs | expect "$ID_A $ID_B"
  pbuildid --format json in.ndjson | jq -r '"\(.build_id) \(.path)"' | diff - <(pbuildid -v in.ndjson)
}

@test "an id that was padded with zeros is listed at its true length" {
  map /bin/app "${ID_A:0:32}00000000" | pbuildid --format ids | expect "${ID_A:0:32}"
}

@test "a pipe gets RPM's links where they exist, and what no package owns goes to stderr" {
  { map /bin/app $ID_A; map /opt/mine $ID_B; map "[vdso]" 0123; } >in.ndjson
  mkdir -p debian fedora/usr/lib/.build-id/aa
  ln -s ../../../bin/app fedora/usr/lib/.build-id/aa/"${ID_A:2}"
  pbuildid --symfs debian in.ndjson | xargs | expect "$ID_A $ID_B 0123"
  pbuildid --symfs fedora in.ndjson 2>log | expect "/usr/lib/.build-id/aa/${ID_A:2}"
  grep -F "no package owns /opt/mine" log
  grep -F "no package owns [vdso]" log
  pbuildid --symfs debian --format rpm in.ndjson 2>/dev/null | xargs |
    expect "/usr/lib/.build-id/aa/${ID_A:2} /usr/lib/.build-id/bb/${ID_B:2}"
}

@test "pbuildid | xargs debuginfo-install installs what psym then uses" {
  needs dnf rpmbuild createrepo_c
  unshare -rm true || skip "user namespaces are not allowed"
  build_marked
  id=$(build_id_of app)
  offset=$(($(offset_of_mark app direct) - 8))
  split_debug_file
  cat >shop.spec <<END
Name: shop
Version: 1
Release: 1
Summary: A program
License: MIT
AutoReqProv: no
%description
%package debuginfo
Summary: Its debug file
AutoReqProv: no
%description debuginfo
%install
install -D $PWD/app %{buildroot}/usr/bin/shop
install -D $PWD/app.debug %{buildroot}/usr/lib/debug/usr/bin/shop.debug
%files
/usr/bin/shop
%files debuginfo
/usr/lib/debug/usr/bin/shop.debug
END
  HOME=$PWD rpmbuild --quiet -bb shop.spec -D "_topdir $PWD/rpm" -D "_tmppath $PWD" \
    -D '__os_install_post %{nil}' -D 'debug_package %{nil}' -D '_build_id_links compat'
  createrepo_c --quiet rpm/RPMS

  # Debian's dnf has the subcommand, but not the program of that name. Its plugin "local" would
  # keep the packages outside the scratch root.
  mkdir bin root
  echo '[main]' >dnf.conf
  cat >bin/dnf <<END
#!/bin/sh
HOME=$PWD exec $(command -v dnf) -qy --config=$PWD/dnf.conf --installroot=$PWD/root --releasever=1 \
  --disableplugin=local --nogpgcheck --setopt=reposdir=/dev/null --repofrompath=shop,file://$PWD/rpm/RPMS "\$@"
END
  printf '#!/bin/sh\nexec dnf debuginfo-install "$@"\n' >bin/debuginfo-install
  chmod +x bin/*
  PATH=$PWD/bin:$PATH
  unshare -r dnf install shop

  { map /usr/bin/shop "$id" "$offset"; map "[vdso]" $ID_A; map /opt/mine $ID_B; } >all.ndjson
  head -n 2 all.ndjson | names --symfs root | expect "(no-symbols)"
  # The scratch root's /usr/lib/.build-id is laid over this host's /usr/lib.
  unshare -rm bash -e -o pipefail -c '
    mount -t overlay -o lowerdir=root/usr/lib:/usr/lib overlay /usr/lib || exit 77
    pbuildid <all.ndjson | xargs debuginfo-install' || {
    (($? == 77)) && skip "overlay mounts are not allowed"
    false
  }
  head -n 2 all.ndjson | names --symfs root | expect "$WITH_INLINES"
}

@test "recordings of pcap-rec and perf give the ids of readelf and perf, raw or decoded" {
  needs_perf_events
  needs perf
  # None of this library's code ever runs, not even at start-up.
  gcc -shared -nostdlib -Wl,--build-id -x c - -o libidle.so <<<'void idle(void) {}'
  build_spinner app "$PWD/libidle.so"
  pcap-rec -e cpu-clock:u -o ours.data -- ./app
  perf record -q --no-bpf-event -e cpu-clock:u -o table.data -- ./app
  perf record -q --no-bpf-event -e cpu-clock:u --buildid-mmap -o maps.data -- ./app
  for data in ours.data table.data maps.data; do
    pbuildid -v $data >list
    grep -Fx "$(build_id_of app) $PWD/app" list
    pevt-decode $data | pbuildid -v | diff list -
    pbuildid -v < <(cat $data) | diff list -
    pbuildid -v -H $data >hits
    grep -Fx "$(build_id_of app) $PWD/app" hits
    run ! grep libidle hits
  done
  pbuildid -v ours.data | grep libidle
  psym ours.data | pbuildid -v -H | grep -Fx "$(build_id_of app) $PWD/app"
  perf buildid-list -i table.data | tr -s ' ' | diff - <(pbuildid -v table.data)
}

@test "the data section is not read where a table holds all ids" {
  needs_perf_events
  needs perf
  build_spinner app
  perf record -q --no-bpf-event -e cpu-clock:u -o perf.data -- ./app
  pbuildid -v perf.data >list
  data_offset=$(od -An -tu8 -j40 -N8 perf.data)
  dd if=/dev/zero of=perf.data bs=1 seek=$((data_offset)) count=8 conv=notrunc status=none
  pbuildid -v perf.data | diff list -
  run -3 pbuildid -H perf.data
}

@test "a cut recording gives the ids before the cut, and status 3" {
  needs_perf_events
  build_spinner app
  pcap-rec -e cpu-clock:u -o perf.data -- ./app
  truncate -s -3 perf.data
  run -3 pbuildid -v perf.data
  [[ $output == *"$(build_id_of app) $PWD/app"* && $output == *"damaged at offset"* ]]
}

@test "-H follows call chains, modules and the kernel, and matches a table by path" {
  cat >in.ndjson <<END
{"type":"mmap","pid":-1,"start":"0xffffffff81000000","len":4096,"path":"[kernel.kallsyms]_text"}
{"type":"mmap","pid":-1,"start":"0xffffffffa0000000","len":4096,"path":"/lib/hot.ko"}
{"type":"mmap","pid":-1,"start":"0xffffffffa0001000","len":4096,"path":"/lib/cold.ko"}
{"type":"mmap","pid":7,"start":"0x1000","len":4096,"path":"/bin/caller"}
{"type":"mmap","pid":8,"start":"0x1000","len":4096,"path":"/bin/idle"}
{"type":"sample","event":"e","pid":7,"tid":7,"period":1,"mode":"kernel","ip":"0xffffffffa0000010","callchain":["kernel","0xffffffff81000010","user","0x1010"]}
{"type":"build_id","mode":"kernel","build_id":"01","path":"[kernel.kallsyms]"}
{"type":"build_id","mode":"kernel","build_id":"02","path":"/lib/hot.ko"}
{"type":"build_id","mode":"kernel","build_id":"03","path":"/lib/cold.ko"}
{"type":"build_id","mode":"user","build_id":"04","path":"/bin/caller"}
{"type":"build_id","mode":"user","build_id":"05","path":"/bin/idle"}
END
  pbuildid -H --format ids in.ndjson | xargs | expect "01 02 04"
}

@test "--missing lists what has no DWARF to be found" {
  build_marked g++ -O1
  mv app full
  build_marked
  split_debug_file
  mkdir tree
  mv app.debug "$(build_id_place tree app).debug"
  { recording_of full; recording_of app; map /gone $ID_A; } >in.ndjson
  pbuildid --missing --format ids in.ndjson | xargs | expect "$(build_id_of app) $ID_A"
  pbuildid --missing --format ids --debug-dir tree in.ndjson | expect $ID_A
  pbuildid --missing --format ids full app | expect "$(build_id_of app)"
}

# The other machine has none of the files, and the recording does not name it as its host.
check_collected() {
  pbuildid --collect ../collected app.ndjson
  cp app.ndjson ..
  cd .. && rm -r build
  names --debug-dir collected <app.ndjson | expect "$WITH_INLINES"
}

@test "--collect gathers a binary, its debug file and dwz's shared file" {
  needs dwz
  mkdir build && cd build
  build_marked
  cp app twin
  dwz -m shared -M shared app twin
  split_debug_file
  objcopy --add-gnu-debuglink=app.debug app
  check_collected
}

@test "--collect gathers .dwo files" {
  mkdir build && cd build
  build_marked g++ -gsplit-dwarf
  check_collected
}

@test "--collect gathers a binary without a build id, for that recording alone" {
  mkdir build && cd build
  build_marked g++ -Wl,--build-id=none
  split_debug_file
  objcopy --add-gnu-debuglink=app.debug app
  check_collected
  sed "s/\"$(uname -n)\"/\"elsewhere\"/" app.ndjson | names --debug-dir collected |
    expect "(other-host)"
}

@test "--collect gathers the vDSO and a private kallsyms, and names what it cannot find" {
  needs_perf_events
  build_spinner app
  pcap-rec -e cpu-clock:u --no-cache -o perf.data -- ./app
  rm app
  pbuildid -k --collect collected perf.data 2>log
  grep -F "$PWD/app is not collected: file-missing" log
  compgen -G 'collected/.build-id/*/*/vdso'
  grep -qv '^0* ' /proc/kallsyms || skip "kernel addresses are hidden"
  id=$(pbuildid -k --format ids)
  [[ $(stat -c %a "collected/.build-id/${id:0:2}/${id:2}/kallsyms") == 600 ]]
}

@test "--collect fails if it cannot write" {
  touch file
  run -1 pbuildid --collect file/below < <(map /gone $ID_A)
  [[ $output == *"cannot create file/below"* ]]
}
