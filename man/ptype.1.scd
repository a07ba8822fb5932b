ptype(1)

# NAME

ptype - attribute samples to the data types and members that they touched

# SYNOPSIS

*pcap-rec -d* ... | *psym* | *ptype* [*--type* _NAME_] [*--all*] [*--stat*] [*--json*] [_FILE_...]

# DESCRIPTION

*ptype* reads the output of *psym*(1). It ranks the types and the members that the
samples touched, with loads apart from stores, and names the functions and lines
that touch each hot member. The layouts of the hot types follow, with their padding
holes and 64-byte cache lines, and with cold members folded. An instruction that
both loads and stores counts as a store.

It needs x86-64 code with DWARF, as from C, C++, Rust or Go, and no sampling
hardware. Recordings by *perf record -d* and *perf mem record* serve too.

It decodes the instruction that made the access, and finds the variable behind
its memory operand in the DWARF. Where there is none, it follows types through
the function, keeping only what holds on every path. The sampled address and
registers decide indexes and check the result. If the member is in doubt, the
sample gets a reason and no type. An offset past the end of a struct means its
neighbour only where an array is known to be there, and the width and kind of an
access must fit the member.

A cast leaves no trace in DWARF. A pointer that was cast down to a derived class or
out to a container, or that came from a union, gets a type if just one of those in
its source file fits all that the code nearby does with it. That is how the nodes
of *std::map* and *std::unordered_map* are typed.

The event decides which instruction that is:

*page-faults*, and precise hardware events
	The sampled one: the result is _exact_. Faults show first touches, not
	waiting.

*cpu-clock*, *task-clock*, *cycles*
	The one before, since the interrupt waits for a slow access to end: the
	result is _inferred_. It shows which members the program waits on. At a
	branch target with several ways in there is no answer, unless it is the head of
	a loop and the way in from outside has no access of its own.

*mem:*_ADDRESS_ (watchpoints)
	The one before, also _inferred_.

Each event has its own tables. Other events are not used.

# FALSE SHARING

Where threads write different members of one cache line of one object, the report
starts with that object, the threads and their members. Threads that write the same
member, that have an object each or that run one after the other are not reported.
It takes the addresses or registers of *-d*, and eight sampled stores from each
thread. With *--json* it goes to standard error.

# OPTIONS

*--type* _NAME_
	Show only this type, with all its members. The keyword and namespaces may be left out, and a
	typedef's name will do.

*--all*
	Show cold types and members too.

*--stat*
	Add the share of samples that were typed, and a count for each reason that
	the rest were not. With *--json* this goes to standard error.

*--json*
	Pass the stream on. Each sample loses its registers, which may hold the
	program's secrets, and gains either
	*"data":{"type":"struct account","offset":16,"field":"stats.misses","exact":true}*
	or *"data":{"why":*_REASON_*}*.

*--symfs* _DIR_, *--debug-dir* _DIR_
	Where to look for binaries and debug files, as in *psym*(1).

*--debug type-profile*
	Trace each function once, with every tracked step, and each sampled address
	once: the instruction, its register and offset, the unit, the frame base,
	the scopes, and the variable or the reason.

*perfpipe*(7) has the options that all filters share. If there is no table to
show, a message says what to do, and without *--stat* the exit status is 1.

# FIELDS

_type_ is the outermost type known to hold the bytes; for an array variable it
is the element's, and _offset_ lies within one element. _field_ is the member as
source code would reach it, less any indexes, and is empty for a plain number or
pointer; _variable_ then names what holds or points to it. In a Rust enum the path
starts with the variant, or is *(tag)*. Where an index into a member array is not known, _offset_ is that of
the first element.

An access that spans several members counts for the first. If the members of a
union cannot be told apart, _field_ names the union; for an anonymous union or
for bit-fields it lists the candidates, as in *left|right*.

# REASONS

[[ not-a-data-event
:[ the event does not point at an access
|  other-architecture
:  the code is not x86-64
|  kernel
:  the sample is in the kernel
|  no-object
:  the code is in no file, as JIT code is
|  no-file
:  the file that ran is missing or has changed
|  no-debug-info
:  no DWARF describes the code
|  undecodable
:  the instructions cannot be decoded
|  instruction-fetch
:  the page fault was on code
|  ambiguous-predecessor
:  more than one instruction can have run last
|  no-memory-operand
:  the instruction does not touch memory
|  stack-operation
:  push, pop, call, return, or a spill
|  address-mismatch
:  the instruction does not touch the sampled address
|  unnamed-data
:  a constant, a jump table or the like
|  no-variable
:  nothing typed leads there, as with *void\**
|  bad-offset
:  outside the type, or in its padding
|  misfit
:  the width or kind of the access does not fit the member
|  unknown-index
:  an index that is not known decides the member
|  ambiguous
:  several types or members fit

# HOW MUCH IS TYPED

A timer also stops a program at instructions that touch no data, so the share depends on how much
the program waits for memory. These are single runs of Debian 12's interpreters, with their debug
info and the C library's, on the scripts in _tests/bench/types_ of the source tree:
*pcap-rec -d -e cpu-clock:u -F 4000 --* _COMMAND_ *| psym | ptype --stat*. The last column leaves
out *no-memory-operand* and *stack-operation*.

|[ *Command*
:] *Samples*
:] *Typed*
:] *Typed, of data accesses*
|  python3.11 objects.py
:  3,614
:  50%
:  82%
|  python3.11 heap.py
:  9,231
:  86%
:  93%
|  lua5.4 tables.lua
:  7,426
:  73%
:  89%

# LIMITS

A pointer that was cast to an unrelated type with a like member at the same offset
is taken for what it was declared as. Members of
virtual bases, thread-local variables of shared libraries and kernel code are not
covered, nor in a _.dwp_ package are the types and variables of other units. *psym --merge* drops addresses and registers,
so fewer samples are typed after it.

# EXAMPLES

The members that a program waits on:

```
pcap-rec -d -e cpu-clock:u -- ./app | psym | ptype --stat
```

The members that first touch each page:

```
pcap-rec -d -e page-faults:u -c 1 -- ./app | psym | ptype --stat
```

A flame graph with types and members on top of the code:

```
pcap-rec -d -- ./app | psym | ptype --json | pfold --data | pflame > data.svg
```

# SEE ALSO

*pcap-rec*(1), *psym*(1), *pfold*(1), *perfpipe*(5), *perfpipe*(7)
