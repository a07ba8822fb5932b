#!/usr/bin/env bats
# psym on made-up kernels, so that nothing depends on the one that is running.

load common

setup() {
  enter_scratch
  # From another boot than the recording: the kernel lay 0x1000000 higher there.
  cat >kallsyms <<'END'
ffffffff81000000 T _text
ffffffff81000100 T calls_last
ffffffff81000200 T neighbour
ffffffff81000300 T asm_sysvec_timer
ffffffff81000400 T _etext
ffffffffa0000010 t in_module	[my_mod]
END
}

# recording RECORD... with one sample whose kernel chain is $CHAIN
recording() {
  echo '{"type":"mmap2","pid":-1,"mode":"kernel","start":"0xffffffff82000000","len":1024,
    "pgoff":"0xffffffff82000000","build_id":"0123456789","path":"[kernel.kallsyms]_text"}'
  printf '%s\n' "$@"
  jq -cn '{type: "sample", event: "e", pid: 0, tid: 0, mode: "kernel",
    callchain: (["kernel"] + ($chain / " " | map("0xffffffff" + .)))}' --arg chain "$CHAIN"
}

# bats test_tags=threads
@test "KASLR is taken out, and return addresses are looked up in the call" {
  CHAIN="82000200 82000200" recording >in
  psym --kallsyms kallsyms in | pfold | expect "swapper;calls_last;neighbour 1"
}

@test "what an interrupt came in on is not a return address" {
  CHAIN="82000310 82000200" recording >in
  psym --kallsyms kallsyms in | pfold | expect "swapper;neighbour;asm_sysvec_timer 1"
}

@test "a module is rebased by its own map" {
  CHAIN=c0500018 recording '{"type":"mmap","pid":-1,"mode":"kernel","start":"0xffffffffc0500000",
    "len":4096,"pgoff":"0x0","path":"/lib/modules/1.0/my-mod.ko.xz"}' >in
  psym --kallsyms kallsyms in | jq -c '.stack[0]? // empty | [.sym, .off]' | expect '["in_module",8]'
}

@test "a BPF program is named only while it is registered" {
  bpf='"type":"ksymbol","addr":"0xffffffffc0600000","len":64,"name":"bpf_prog_probe"'
  {
    CHAIN=c0600004 recording "{$bpf}"
    CHAIN=c0600004 recording "{$bpf,\"unregister\":true}"
  } >in
  psym in | pfold | expect $'swapper;[kernel.kallsyms] 1\nswapper;bpf_prog_probe 1'
}

@test "the running kernel never names another, which a later run with its list can" {
  CHAIN=82000208 recording >in
  run -0 psym -o unnamed in
  [[ $output == *no-kernel-symbols*--kallsyms* ]]
  pfold unnamed | expect "swapper;[kernel.kallsyms] 1"
  psym --kallsyms kallsyms unnamed | pfold | expect "swapper;neighbour 1"
}

# bats test_tags=threads
@test "all-zero addresses give one warning and no names" {
  CHAIN="82000200 82000108" recording >in
  sed 's/^[0-9a-f]*/0000000000000000/' kallsyms >hidden
  run -0 psym --kallsyms hidden -o out in
  [ "$(grep -c 'are zero' <<<"$output")" = 1 ]
  [ "$(jq -r '.stack[]?.why' out | sort -u)" = kernel-hidden ]
}

# bats test_tags=threads
@test "--vmlinux names the kernel of its build id, and no other" {
  echo 'void _text(void) {} void in_vmlinux(void) {}' >kernel.c
  link() {
    gcc -nostdlib -static -falign-functions=256 -O2 -fno-ipa-icf -fno-toplevel-reorder -Wl,-e,_text \
      -Wl,--build-id="$1" kernel.c -o vmlinux
  }
  CHAIN=82000100 recording >in
  link 0x0123456789
  psym --vmlinux vmlinux in | pfold | expect "swapper;in_vmlinux 1"
  link 0xbad0
  run -0 psym --vmlinux vmlinux -o out in
  [[ $output == *"is not the kernel that ran"* ]]
  pfold out | expect "swapper;[kernel.kallsyms] 1"
}

@test "another architecture's stack copy is left alone, and that is said" {
  echo '{"type":"sample","event":"e","pid":1,"tid":1,"mode":"user","callchain":["user","0x1","0x9"],
    "regs":{"abi":"arm","pc":"0x1"},"user_stack":"00"}' >in
  run -0 psym -o out in
  [[ $output == *"call chains only"* ]]
  [ "$(jq -c '[.stack[].ip]' out)" = '["0x1","0x9"]' ]
}
