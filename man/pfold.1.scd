pfold(1)

# NAME

pfold - add up stacks

# SYNOPSIS

*pfold* [_OPTION_...] [_FILE_...]

# DESCRIPTION

*pfold* reads the NDJSON of *psym*(1) and writes one line for each distinct
stack, sorted bytewise:

	_comm_;_root_;...;_leaf_ _WEIGHT_

A frame without a name appears as its object, such as *[libz.so.1]*, or as
*[unknown]* if nothing was mapped there. A stack that was cut starts at
*[truncated]*. Within a name, a semicolon becomes a colon and a line break a
space. Samples that were lost or filtered out are counted on standard error.

It also reads folded stacks, from itself or from FlameGraph's scripts, so
results from many hosts can be added up.

# OPTIONS

The options that all filters share, and the exit status, are in *perfpipe*(7).

*-e*, *--event* _NAME_
	Add up this event. See *EVENTS*.

*--weight* *period*|*samples*
	Sum the periods (the default), or count the samples. The period of
	*cpu-clock* is in nanoseconds.

*--no-comm*
	Leave out the thread's name.

*--annotate*
	End the names of kernel, inlined and JIT frames with *\_[k]*, *\_[i]* and
	*\_[j]*, which *pflame*(1) turns into colours.

*--data*
	Put the type and the member that *ptype --json* found on top of each stack.
	A sample that has no type keeps its stack.

## Choosing samples

A sample must pass each option that is given. Repeating one widens it.

*--pid* _PID_,...++
*--tid* _TID_,...++
*-c*, *--comm*, *--comms* _NAME_,...
	Keep only these processes, threads, or threads with exactly these names.

*--time* _START_,_STOP_
	Keep only this span, ends included, in seconds as *pscript*(1) prints them.
	Either may be left out. The output of *psym --merge* has no times, and is
	refused.

*--focus* _REGEX_++
*--ignore* _REGEX_
	Keep only, or drop, the stacks in which some name matches a POSIX extended
	regular expression. The thread's name counts as one; marks do not.

## Other views

*--top*
	Print each symbol's share: *Self* where it was running, and *Total* where it
	was anywhere on the stack, recursion counted once. Shares are of the samples
	that were kept. As in *perf report*, inlined code counts towards the Self of
	the symbol that holds it, and has a row of its own for its Total.

*-s*, *--sort* _KEY_,...
	The same table by any of *comm*, *dso*, *sym* and *line*. Symbols of one name
	share a row unless *dso* is a key too. Lines need *psym --lines*.

*--pprof*
	Write a gzipped profile.proto for *go tool pprof*, with the inlines, lines
	and build ids that the input has. Each event is a sample type, unless *-e*
	picks one, and further types count the samples. The tags are *comm*, *pid*
	and *tid*; what was lost, cut or damaged is in the comments. Each object is
	one mapping, in which addresses are offsets in the file.

# EVENTS

Different events are never added together. Without *-e*, *pfold* takes the first
*attr* that has samples and names the rest on standard error. With several
events and no *attr* lines, it asks for *-e*.

_NAME_ may lack its modifiers if that leaves no doubt: *cpu-clock* finds
*cpu-clock:u*. The halves of an event on a hybrid CPU, such as
*cpu_core/cycles/* and *cpu_atom/cycles/*, are the one event *cycles*; a whole
name picks one half.

Each member of a read group, the leader included, is weighed by how much it grew
since the sample before, as in perf.

# FOLDED INPUT

The last word of a line is its weight: 42, 0.5 or 1.2e+06. Blank lines are
skipped, and so are comments, which start with *#* and are not a stack. Any other
line is reported as damage, and the rest are still added up.

*--comm*, *--no-comm* and *--sort comm* take the first name of a line for the
thread's. Options that need more than names are refused: *-e*, *--weight*,
*--pid*, *--tid*, *--time*, *--annotate*, *--data*, and *--sort* by *dso* or
*line*.

# LIMITS

Sums are exact to nine decimal places, up to 3e+29. pprof holds only whole
numbers below 2^63. Memory grows with the distinct stacks, not with the samples.

# EXAMPLES

Find where the time went, by symbol and then by line:

```
psym --merge perf.data | pfold --top
psym --merge --lines perf.data | pfold --sort line
```

Count the samples under *main*, without those in the allocator:

```
psym perf.data | pfold --weight samples --focus '^main$' --ignore 'malloc|free'
```

Add up earlier results:

```
pfold before.folded after.folded > both.folded
```

Hand a profile to pprof:

```
psym --merge --lines perf.data | pfold --pprof -o cpu.pb.gz
```

# SEE ALSO

*psym*(1), *pflame*(1), *ptype*(1), *perfpipe*(5), *perfpipe*(7)
