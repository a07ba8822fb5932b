pfold(1)

# NAME

pfold - add up stacks, as folded text or as a table

# SYNOPSIS

*pfold* [_OPTION_...] [_FILE_...]

# DESCRIPTION

*pfold* reads the NDJSON of *psym*(1) and writes one line for each distinct
stack, sorted bytewise:

	_comm_;_root_;...;_leaf_ _WEIGHT_

A frame without a name appears as its object, such as *[libz.so.1]*, or as
*[unknown]* if nothing was mapped there. A stack that was cut starts at
*[truncated]*, and *[gap]* stands where callers may be missing.
Within a name, a semicolon becomes a colon and a line break a
space. Samples that were lost or filtered out are counted on standard error.

It also reads folded stacks, from itself or from FlameGraph's scripts, so
results from many hosts can be added up.

# VIEWS

Each of these prints a table instead.

*--top*
	_Where did the time go?_ Functions by their Self. As in *perf report*, inlined
	code counts towards the Self of the function that holds it, and has a row of
	its own for its Total.

*--callers* _NAME_
	_Who calls this?_ A tree from the function to the roots. On each line, Total is
	the share that came that way, and Self the part of it in which _NAME_ itself ran.

*--callees* _NAME_++
*--tree*
	_What does it call?_ A tree from the function's innermost frames, or from the
	roots, to the leaves. Here inlined code has its own Self.

	In all trees a function that calls itself has one line, and branches under
	0.5% of the tree are summed as *(3 more)*.

*--diff* _BEFORE_ _AFTER_
	_What changed?_ Functions by the change of their share, or with *--absolute* of
	their weight. Addresses, suffixes such as *.constprop.3* and the numbers in
	threads' names do not count, so overloads share a row, and a note says so.

	A change is *beyond* noise if chance would give one like it, in any of the
	rows, in under 1 of 500 pairs of equal profiles. That is the noise of sampling:
	a program whose runs differ has more. Folded weights are taken for counts, or
	multiples of one period, where they look so; else noise is unknown.

*--fail-above* _PERCENT_
	With *--diff*, exit with status 4 if a share grew by more than that many points
	and is not known to be within noise.

*--interval* _TIME_
	_What ran when?_ A line for each interval, such as *100ms*, with its weight and
	the functions that led it. Its first word is a span for *--time*. A wait is
	divided among the intervals that it spans.

*--every* _TIME_
	_What runs now?_ The table of *--top* for each stretch, such as *2s*, drawn in
	place on a terminal. At the end, or on Ctrl-C, that of the whole run follows. A
	wait counts for the stretch in which it is reported.

And this writes another format:

*--pprof*
	Write a gzipped profile.proto for *go tool pprof*, with the inlines, lines
	and build ids that the input has. Each event is a sample type, unless *-e*
	picks one, and further types count the samples. The tags are *comm*, *pid*
	and *tid*; what was lost, cut or damaged is in the comments. Each object is
	one mapping, in which addresses are offsets in the file.

# OPTIONS

The options that all filters share, and the exit status, are in *perfpipe*(7).

*-e*, *--event* _NAME_
	Add up this event. See *EVENTS*.

*--weight* *period*|*samples*
	Sum the periods (the default), or count the samples. The period of
	*cpu-clock* is in nanoseconds.

*--no-comm*
	Leave out the thread's name.

*--managed*
	Hide a runtime's own frames from between a program's functions, and from
	below them. Native and built-in code that they call stays, and so does any
	stack without such a function, like a garbage collector's.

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
*-C*, *--cpu* _CPU_,...++
*-c*, *--comm*, *--comms* _NAME_,...
	Keep only these processes, threads, CPUs, or threads with exactly these names.

*--cgroup* _PATH_,...++
*--systemd-unit* _UNIT_,...++
*--container* _ID_,...
	Keep only these cgroups, systemd units or containers, as *--sort* shows them.

*--time* _START_,_STOP_
	Keep only this span, ends included, and only its part of a wait. Either end may
	be left out. Times are seconds from the start (*+1.5,+2*), seconds as
	*pscript*(1) prints them, or local times of day (*14:03:05,14:03:06.5*), which
	may have a date. perf's *10%/2* and *0%-10%* work too. The output of
	*psym --merge* has no times, and is refused.

*--focus* _NAME_++
*--ignore* _NAME_
	Keep only, or drop, the stacks that have this function. See *NAMES*. The
	thread's name counts as one.

# TABLES

*Self* is the share of the profile in which a row was running, and *Total* that
in which it was anywhere on the stack, recursion counted once. Shares are of the
samples that were kept. The first line says what was lost, cut or damaged.

A terminal gets names that are shortened to fit, hot rows in colour unless
*NO_COLOR* is set, and one screenful of a ranking. A pipe gets all rows and whole
names, and after a tab the weight, samples and object, which *cut -f1* drops.

*-s*, *--sort* _KEY_,...
	Make rows of any of *comm*, *pid*, *tid*, *cpu*, *cgroup*, *unit*, *container*,
	*dso*, *sym*, *file* and *line*, instead of functions. Files and lines need
	*psym --lines*, and CPUs *pcap-rec --sample-cpu*. Alone, this and the next
	options imply *--top*.

*--limit* _N_++
*--percent-limit* _PERCENT_
	Show only the _N_ heaviest rows, or those with at least this share. The last
	line says what is left out.

*--children*
	Rank, limit and compare by Total instead of Self.

*--json*
	Write each row as a line of JSON. Its fields are in row.schema.json.

Of perf's options, *--stdio* and *-n* give *--top*, and *--no-children* leaves
out Total.

# NAMES

Wherever an option takes a _NAME_, a name from any view selects that function,
even a shortened one. To keep them apart, a table ends the names of namesakes
with their object or the last digits of their address, as in *add @libz.so.1* and
*add @1a0*, and names that are shortened alike with a hash, as in *find #5c2e*.

Text that names nothing in the profile is a POSIX extended regular expression,
without back-references, which may match any part of a name. If it matches none,
the nearest names are shown.

# EVENTS

*wall* is *cpu-clock* and *off-cpu* together, and is the default for a recording
that has both. A wait's stack ends in *[blocked]* or *[runnable]*, which therefore
has its Self; *--callers '[blocked]'* shows where threads waited.

Other events are never added together. Without *-e*, *pfold* takes the first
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
thread's. Options that need more than names are refused. *--diff* also
takes one file with two weights on each line, as difffolded.pl writes it.

# LIMITS

Sums are exact to nine decimal places, up to 3e+29. pprof holds only whole
numbers below 2^63. Memory grows with the distinct stacks, and under *--every*
only with the rows. Samples are kept until the end only for percentages in
*--time*, and for times from the start of a recording with waits.

Namesakes in one object share a row if they are inlined, if the input has no
offsets, or if they start a multiple of 4096 bytes apart. *--interval* gives at most
a million lines, and joins over 100 empty ones in a row.

# EXAMPLES

Find where the time went, by symbol and then by line:

```
psym --merge perf.data | pfold --top
psym --merge --lines perf.data | pfold --sort line
```

Find a spike, and then what it was for:

```
psym perf.data >named
pfold --interval 100ms named
pfold --time +0.1,+0.2 --tree named
```

Watch a program; *pcap-rec -p* _PID_ watches one that is running:

```
pcap-rec -- ./app | psym | pfold --top --every 2s
```

Stop a change that makes some function slower:

```
pfold --diff before.folded after.folded --fail-above 5%
```

Count the samples under *main*, without those in the allocator:

```
psym perf.data | pfold --weight samples --focus main --ignore 'malloc|free'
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
