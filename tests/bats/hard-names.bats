# Code whose name a symbol table alone gets wrong, or does not have.
load common
load elf

@test "folded functions keep their own inlines and lines" {
  cat >twins.c <<'END'
#define INLINE static inline __attribute__((always_inline))
INLINE void in_zeta(void) { __asm__(".ascii \"<marked>\""); }
INLINE void in_alpha(void) { __asm__(".ascii \"<marked>\""); }
__attribute__((noinline)) void zeta(void) { in_zeta(); }
__attribute__((noinline)) void alpha(void) { in_alpha(); }
int main(int count, char** words) { count > 1 ? zeta() : alpha(); }
END
  for linker in lld gold mold; do
    clang -O1 -g -ffunction-sections -fuse-ld=$linker -Wl,--icf=all,--build-id twins.c -o app
    [[ -z $(offset_of_mark app marked 2) ]]
    recording_of app "$(offset_of_mark app marked)" | names --lines | sed 's/twins.c//g' |
      grep -xE 'zeta :4;in_zeta :2|alpha :5;in_alpha :3'
  done
}

@test "stripped functions are told apart by where they start" {
  build_marked
  start=$(offset_of_symbol app _ZN4shop4sellEi)
  strip app
  psym app.ndjson | pfold | sed 's/.*;//' | expect "$(printf '[app+0x%x] 1' "$start")"
  psym app.ndjson | jq -r '.stack[0]?.why // empty' | expect no-symbols
}

@test "an exported symbol without a size does not cover the hidden function behind it" {
  needs_x86 "the test is in x86 assembly"
  gcc -shared -nostdlib -s -Wl,--build-id -x assembler - -o app <<'END'
.globl fill; .type fill, @function
fill:   jz 1f; ret
1:      movabs $0x3e656469736e693c, %rax; ret  # <inside>
hidden: movabs $0x3e6e65646469683c, %rax; ret  # <hidden>
END
  recording_of app "$(offset_of_mark app inside)" "$(offset_of_mark app hidden)" | names | xargs |
    expect "fill (no-symbols)"
}

@test "a frame that a later run can name loses its fn_off" {
  build_marked
  split_debug_file
  mv app.debug elsewhere
  psym app.ndjson >unnamed
  grep -q fn_off unnamed
  mv elsewhere app.debug
  psym unnamed | jq -c '.stack[-1]? // empty | [.sym, .fn_off]' | expect '["shop::sell",null]'
}

@test "inlined lambdas are told apart, even on one line" {
  cat >lambdas.cpp <<'END'
int main() {
  [] { asm(".ascii \"<marked>\""); }();
  [] { asm(".ascii \"<marked>\""); }(); [] { asm(".ascii \"<marked>\""); }();
}
END
  g++ -O2 -g -Wl,--build-id lambdas.cpp -o app
  mapfile -t offsets < <(offset_of_mark app marked 1,3)
  recording_of app "${offsets[@]}" | names | sed 's/main;main::\(.*\)::operator()/\1/' | xargs |
    expect '{lambda:2} {lambda:3} {lambda:3#2}'
}

@test "inlined Rust closures are told apart" {
  cat >shop.rs <<'END'
#![no_std]
#[no_mangle]
pub fn sell() {
    (|| unsafe { core::arch::asm!(".ascii \"<marked>\"") })();
    (|| unsafe { core::arch::asm!(".ascii \"<marked>\"") })();
}
END
  rustc -O -g --crate-type lib --emit obj shop.rs
  gcc -shared -nostdlib -Wl,--build-id shop.o -o app
  mapfile -t offsets < <(offset_of_mark app marked 1,2)
  recording_of app "${offsets[@]}" | names | xargs |
    expect 'sell;shop::sell::{closure#0} sell;shop::sell::{closure#1}'
}

@test "the C library's functions have their public names, with and without its debug file" {
  libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
  id=$(build_id_of "$libc")
  python3 -c 'import sys; old = bytes.fromhex(sys.argv[1])
sys.stdout.buffer.write(sys.stdin.buffer.read().replace(old, old[::-1]))' \
    "$id" <"$libc" >bare.so
  for file in "$libc" bare.so; do
    offsets=()
    for name in free write open fopen puts pthread_mutex_lock; do
      offsets+=($((0x$(nm -D "$file" | awk -v name="$name@@" 'index($3, name) == 1 { print $1 }'))))
    done
    recording_of "$file" "${offsets[@]}" | names --no-inline | xargs |
      expect "free write open fopen puts pthread_mutex_lock"
    recording_of "$file" "${offsets[@]}" | names | sed 's/;.*//' | xargs |
      expect "free write open fopen puts pthread_mutex_lock"
  done
}

# build_packaged COMPILER PACKAGER [FLAG...]: the unit of interest is not the package's first.
build_packaged() {
  echo 'int first(int x) { return x * x; }' >first.cpp
  "$1" -O2 -g -gsplit-dwarf "${@:3}" -c first.cpp "$ROOT/tests/programs/marked.cpp"
  "$1" -Wl,--build-id first.o marked.o -o app
  "$2" first.dwo marked.dwo -o app.dwp
  rm ./*.dwo
  record_marked
}

@test "a DWARF package gives inlines and lines, in both versions" {
  for tools in "g++ dwp -gdwarf-4" "clang++ llvm-dwp -gdwarf-4" "clang++ llvm-dwp -gdwarf-5"; do
    read -ra words <<<"$tools"
    build_packaged "${words[@]}"
    names <app.ndjson | expect "$WITH_INLINES"
    names --lines <app.ndjson | sed 's/[^;]* //g' | expect "marked.cpp:20;marked.cpp:15;marked.cpp:10"
  done
  pbuildid --collect objects app.ndjson
  rm app app.dwp
  names --debug-dir objects <app.ndjson | expect "$WITH_INLINES"
}

@test "a package of another build gives nothing" {
  build_packaged clang++ llvm-dwp -Dweigh=guess
  mv app.dwp stale
  build_packaged clang++ llvm-dwp
  mv stale app.dwp
  names <app.ndjson | expect "shop::sell"
}

@test "each library in an archive has its own names, on another machine too" {
  for name in first second; do
    echo "void $name(void) { __asm__(\".ascii \\\"<marked>\\\"\"); }" |
      gcc -shared -nostdlib -x c - -o $name.so
    truncate -s %4096 $name.so
  done
  { head -c 8192 /dev/zero && cat first.so second.so && echo index; } >app.apk
  {
    host_features "$(uname -n)"
    for nth in 1 2; do
      offset=$(offset_of_mark app.apk marked $nth)
      PID=$nth map_and_samples "$PWD/app.apk" "" $((offset % 4096)) |
        sed "s/\"pgoff\":\"0x0\"/\"pgoff\":\"$(printf 0x%x $((offset / 4096 * 4096)))\"/"
    done
  } >app.ndjson
  names <app.ndjson | xargs | expect "first second"
  pbuildid --collect objects app.ndjson
  rm app.apk
  names --debug-dir objects <app.ndjson | xargs | expect "first second"
}

@test "text that was copied into anonymous memory is named only if it is the file's" {
  needs_perf_events
  program=$(compiled move_text.c -O1)
  sleep 0.7 | pcap-rec -q -e cpu-clock:u -o true.data -- "$program"
  psym true.data | pfold >folded
  share_at_least 60 ';main;moved$' folded
  sleep 0.9 | pcap-rec -q -e cpu-clock:u -o slow.data -- "$program" slowly
  psym slow.data | pfold >folded
  share_at_least 60 ';main;moved$' folded
  sleep 0.3 | pcap-rec -q -e cpu-clock:u -o patched.data -- "$program" patched
  psym patched.data | pfold >folded
  run ! grep ';moved ' folded
}

@test "text that was moved before the recorder attached is named" {
  needs_perf_events
  mkfifo input
  "$(compiled move_text.c -O1)" <input >output 3>&- &
  exec 5>input
  eventually test -s output
  pcap-rec -q -e cpu-clock:u -p $! -o out.data -- sleep 0.3 5>&-
  exec 5>&-
  psym out.data | pfold >folded
  share_at_least 60 ';main;moved$' folded
}

@test "a build id that two modules share identifies neither" {
  echo '.type play, @function; .size play, 32; play: .skip 32' |
    gcc -r -nostdlib -Wl,--build-id -x assembler - -o snd.ko
  id=$(build_id_of snd.ko)
  cp snd.ko "$(build_id_place objects snd.ko)"
  cat >in <<END
{"type":"mmap2","pid":-1,"mode":"kernel","start":"0xffffffffa0000000","len":4096,"build_id":"$id","path":"/m/snd.ko"}
{"type":"mmap2","pid":-1,"mode":"kernel","start":"0xffffffffa0100000","len":4096,"build_id":"$id","path":"/m/xfs.ko"}
{"type":"sample","event":"e","pid":1,"tid":1,"period":1,"mode":"kernel","ip":"0xffffffffa0100010"}
END
  names --debug-dir objects <in | expect "(no-kernel-symbols)"
  printf 'ffffffff81000000 T _text\nffffffffc0000000 t xfs_read\t[xfs]\n' >kallsyms
  names --debug-dir objects --kallsyms kallsyms <in | expect "xfs_read"
  pbuildid in >listed
  run ! grep "$id" listed
}

@test "tasks of other pid namespaces share neither maps nor the idle task's name" {
  build_marked
  printf 'ffffffff81000000 T _text\nffffffff81000100 T do_idle\nffffffff81000200 T kthread\n' >kallsyms
  {
    echo '{"type":"comm","pid":0,"tid":0,"comm":"stranger","exec":true}'
    jq -c 'select(.pid) | .pid = 0 | .tid = 0' app.ndjson
    for ip in 0xffffffff81000100 0xffffffff81000200; do
      echo '{"type":"sample","event":"e","pid":0,"tid":0,"period":1,"mode":"kernel","ip":"'$ip'"}'
    done
  } | psym --kallsyms kallsyms | jq -r 'select(.stack) | "\(.comm);\(.stack[0] | .sym // .why)"' | xargs |
    expect "[other-namespace];no-map swapper;do_idle [other-namespace];kthread"
}
