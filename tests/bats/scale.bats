#!/usr/bin/env bats
# Inputs that are large enough to fill psym's tables.

load common
load elf

@test "merging changes no stack and no weight, though its tables overflow" {
  awk -f "$ROOT/tests/programs/many_stacks.awk" >in
  pfold truth >expected
  psym --kallsyms kallsyms in | pfold | cmp - expected
  psym --kallsyms kallsyms --merge in >merged
  pfold merged | cmp - expected
  pfold --weight samples merged | awk '{ sum += $NF } END { print sum }' | expect "$(wc -l <truth)"

  # The hot stack was merged, and yet it is on several lines, as each overflow wrote it out.
  copies=$(grep -c '"sym":"hot"' merged)
  ((copies > 1 && 4 * copies < $(grep -c hot truth)))
}
