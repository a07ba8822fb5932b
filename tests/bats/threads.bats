# What psym does to save time must never show in its output.
load common
load elf

# bats test_tags=threads
@test "output is the same for any number of threads" {
  build_marked
  cp app twin && echo >>twin
  for file in app "$(gcc -print-file-name=libc.so.6)" twin; do
    read -r start size < <(objdump -h "$file" | awk '$2 == ".text" { print "0x" $6, "0x" $3 }')
    mapfile -t offsets < <(seq $((start)) $((size / 400 + 1)) $((start + size - 1)))
    PID=$((4194305 + ++count)) recording_of "$file" "${offsets[@]}" | tail -n +$((count > 1 ? 3 : 1))
  done >in
  for options in --lines --merge; do
    psym -j 1 "$options" in >one 2>said
    (($(grep -c '"sym"' one) > 500))
    for threads in 2 7; do
      psym -j "$threads" "$options" in 2>said-too | cmp one -
      cmp said said-too
    done
  done
  run -2 psym -j 0 in
}

@test "a large compressed section is inflated once, and is told by its contents" {
  build_marked
  objcopy --dump-section .debug_str=strings app plain
  for padding in 17M 18M; do
    truncate -s "$padding" strings
    objcopy --update-section .debug_str=strings plain
    objcopy --compress-debug-sections plain app
    names app.ndjson | expect "$WITH_INLINES"
  done
  kept=("$XDG_CACHE_HOME"/perfpipe-derived/*.debug_str)
  ((${#kept[@]} == 2))
  stat -c %i "${kept[@]}" >before
  names app.ndjson | expect "$WITH_INLINES"
  stat -c %i "${kept[@]}" | cmp before -

  truncate -s 100 "${kept[@]}"
  names app.ndjson | expect "$WITH_INLINES"
  XDG_CACHE_HOME=/dev/null names app.ndjson | expect "$WITH_INLINES"
}

# bats test_tags=threads
@test "the kernel's symbols are copied once, and only for a frame that needs them" {
  needs_perf_events kernel
  export HOME=$PWD
  pcap-rec -N -e cpu-clock:u -o user.data -- dd if=/dev/zero of=/dev/null count=200000
  psym user.data >/dev/null
  [ ! -e "$XDG_CACHE_HOME/perfpipe-derived" ]
  pcap-rec -N -e cpu-clock:k -o kernel.data -- dd if=/dev/zero of=/dev/null count=200000
  psym kernel.data >first
  grep -q '"sym":"vfs_read"' first
  sed -i 's/ vfs_read$/ from_the_copy/' "$XDG_CACHE_HOME"/perfpipe-derived/*.kallsyms
  psym kernel.data | sed 's/from_the_copy/vfs_read/g' | cmp first -
  psym kernel.data | grep -c from_the_copy
  XDG_CACHE_HOME=/dev/null psym kernel.data | cmp first -
}
