pannotate(1)

# NAME

pannotate - show the hot lines and instructions of functions

# SYNOPSIS

*psym* ... | *pannotate* [*--source*|*--asm*] [*--json*] [_OPTION_...] [_NAME_...]

# DESCRIPTION

*pannotate* reads the output of *psym*(1). For each function it writes the source
lines with their shares, each followed by its instructions with theirs:

```
    self  beneath
  91.20%               18    for (; n; n = n->next)
                           1190  .L1:   mov    0x8(%rdi),%rdi  # struct node: next
  91.20%                   1194         test   %rdi,%rdi
   8.80%   40.10%      19      sum += weigh(n);
                           … 3 instructions
           40.10%          11a5         call   1160 <weigh>
```

_self_ is the share of the function's own samples, as in *perf annotate*.
_beneath_ is the share spent in what the row called, out of all samples that have
the function in their stack; it includes the kernel's work for a page fault. In a
recursion a sample counts once for each row, so that column can add up to more
than 100%.

Code that was inlined stands below the line that called it, with its function,
file and line, and counts for that line. A cold stretch folds into one row, which
keeps its share. On a terminal, rows from 5% are red and other warm ones green,
unless *NO_COLOR* is set.

A timer's interrupt waits for a slow instruction to end, so its sample lands on
the next one. The heading says so for such events. Shares stay where the samples
fell, and the instruction before a hot one is always shown. If that stands under
another line, a remark gives its address.

With no _NAME_, the five hottest functions are shown, less those under 2%. A
_NAME_ is a function's name or a regular expression, as for *--focus* in
*pfold*(1). A function that was inlined stands for those that hold it. An operand
that has a dot or a slash and is the path of a file is read as input.

# OPTIONS

*-n*, *--limit* _N_
	Show the _N_ hottest functions.

*--source*, *--asm*
	Show only lines, or only instructions. The latter come in the order of their
	addresses.

*--json*
	Write a row of type *annotation* for each function, line and instruction, cold
	ones included. _annotation.schema.json_ describes the fields.

*-d*, *--data*
	Show the type and member beside an access, as *ptype*(1) finds them. This is
	the default for a recording made with *-d*, whose registers tell more.

*--percent-limit* _PERCENT_
	Fold what is colder than this. The default is 0.5, and 0 shows all.

*--percent-type* *local*|*global*
	Give shares of the function, which is the default, or of the whole profile.

*-M*, *--disassembler-style* *att*|*intel*
	The syntax of instructions, which are spelt as by *objdump*(1). The default is
	*att*.

*--source-dir* _DIR_
	Also look under _DIR_ for a source file, by the longest end of its path that is
	there. May be repeated.

*--prefix-map* _OLD_*=*_NEW_
	Look under _NEW_ for the files that were compiled under _OLD_. May be repeated.

*--symfs* _DIR_, *--debug-dir* _DIR_
	Where to look for binaries and debug files, as in *psym*(1).

*-e*, *--event*, *--weight*, *--time*, *--focus*, *--ignore*
	Choose and weigh samples, as in *pfold*(1).

*-c*, *--comm*, *--comms*, *--pid*, *--tid*, *-C*, *--cpu*, *--cgroup*, *--systemd-unit*, *--container*
	Keep only some threads, as in *pfold*(1).

*perfpipe*(7) has the options that all filters share. The exit status is 1 if there
are no samples, or if a _NAME_ selects nothing.

# WHAT IS SHOWN

Instructions and line numbers come only from the binary that ran, which is found as
*psym* finds it. A source file is shown only if it is the one that was compiled: by
the MD5 that DWARF 5 may hold, as it does from clang, or else by being no newer than
the binary. So copy a tree with *cp -a*, which keeps the dates. Below each function's
name, a line says what is missing and why.

[[ *Code*
:[ *Listing*
|  without its source file
:  line numbers and instructions
|  stripped, or from a jitdump
:  instructions
|  not x86-64
:  lines
|  without its binary, or from a perf map
:  the sampled offsets
|  the kernel's
:  offsets, or all if its _vmlinux_ is found by build id

The kernel patches its code as it runs, so _vmlinux_ may show a *nop* or another
instruction in place of the one that ran.

Callers are placed by the *mmap2* and *fork* records of the stream. If a filter has
dropped those, a function that has no samples of its own gets only offsets.

# EXAMPLES

The hottest functions of a program, with the members that they touch:

```
pcap-rec -d -- ./app | psym | pannotate
```

Which lines of *main* the time is spent beneath:

```
psym perf.data | pannotate --source main
```

The ten hottest instructions:

```
psym perf.data | pannotate --json --percent-type global |
	jq -sr 'map(select(.kind == "instruction")) | sort_by(-.self)[:10][] |
		[.self_percent, .sym, .address, .text] | @tsv'
```

# SEE ALSO

*psym*(1), *pfold*(1), *ptype*(1), *perfpipe*(7), *perf-annotate*(1), *objdump*(1)
