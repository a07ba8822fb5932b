# Prints a recording of a made-up kernel with over 150,000 distinct stacks. It also writes that
# kernel's symbols to ./kallsyms, and each sample as a folded line to ./truth.
#
# Nothing changes during the first part. In the second, a BPF program is replaced again and again.

function address(number) { return sprintf("ffffffff8100%02x00", number) }

function load(name, unload) {
  printf "{\"type\":\"ksymbol\",\"addr\":\"0xffffffffc0600000\",\"len\":64,\"name\":\"%s\"%s}\n",
    name, unload ? ",\"unregister\":true" : ""
}

# The digits of `number` choose the callers, so each number has a stack of its own.
function sample(leaf, leaf_name, number,    chain, names, depth, caller, period) {
  chain = "\"0x" leaf "\""
  names = leaf_name
  for (depth = 0; depth < 3; depth++) {
    caller = 1 + number % FUNCTIONS
    number = int(number / FUNCTIONS)
    chain = chain "," return_address[caller]
    names = "f" caller ";" names
  }
  period = 1 + samples++ % 7
  printf "{\"type\":\"sample\",\"event\":\"e\",\"pid\":0,\"tid\":0,\"period\":%d,", period
  printf "\"mode\":\"kernel\",\"ip\":\"0x%s\",\"callchain\":[\"kernel\",%s]}\n", leaf, chain
  print "swapper;" names, period >"truth"
}

BEGIN {
  FUNCTIONS = 60
  hot = address(FUNCTIONS + 1)
  print address(0), "T _text" >"kallsyms"
  for (n = 1; n <= FUNCTIONS; n++) {
    print address(n), "T f" n >"kallsyms"
    return_address[n] = "\"0x" address(n + 1) "\""  # each function ends in its call
  }
  print hot, "T hot" >"kallsyms"
  print address(FUNCTIONS + 2), "T _etext" >"kallsyms"
  printf "{\"type\":\"mmap2\",\"pid\":-1,\"mode\":\"kernel\",\"start\":\"0x%s\",\"len\":65536,", address(0)
  printf "\"pgoff\":\"0x%s\",\"path\":\"[kernel.kallsyms]_text\"}\n", address(0)

  for (n = 0; n < 170000; n++) {
    if (n == 0 || (n >= 70000 && n % 10000 == 0)) {
      if (program) load(program, 1)
      load(program = "bpf_prog_" n)
    }
    sample("ffffffffc0600004", program, n)
    if (n % 10 == 0) sample(hot, "hot", 0)
  }
}
