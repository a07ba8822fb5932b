pscript(1)

# NAME

pscript - print events as perf script does

# SYNOPSIS

*pscript* [_OPTION_...] [_FILE_...]

# DESCRIPTION

*pscript* reads the NDJSON of *psym*(1) and prints it in the layout of *perf script*, which
speedscope, the Firefox Profiler and stackcollapse-perf.pl take:

```
app  4711  1911.407778:    1003009 cpu-clock:
	    55da4c6b4175 leaf+0xc (/opt/app)
	    55da4c6b41bc main+0xe (/opt/app)
```

An event that was recorded without stacks takes one line. A read group gives a sample for its leader
and for each member that has counted, with the *delta* as the period.

It also takes the output of *pevt-decode*(1), whose addresses have no names.

# OPTIONS

The options that all filters share, and the exit status, are in *perfpipe*(7).

*-F*, *--fields* [_KIND_*:*]_FIELD_,...
	Print these fields, always in the order below. With *+* or *-* before each, change the choice
	instead. _KIND_ limits it to *hw*, *sw*, *trace*, *raw* or *break* events; _KIND_*:* alone hides
	them. The fields are:

	comm, pid, tid, cpu, tod, time, period, event, trace, addr, data_src, weight, ins_lat, ip,
	sym, symoff, dso, srcline, iregs, uregs, brstack, phys_addr, data_page_size, code_page_size

	The default is comm, tid, cpu, time, period, event, ip, sym, symoff and dso. Tracepoints have
	trace for period, and an address only with a stack. sym, dso and srcline need ip, and srcline
	needs *psym --lines*. tod is the local date and time of day, which *pfold --time* takes.

*-e*, *--event* _NAME_
	Print only this event's samples. *wall* prints those of *cpu-clock* and *off-cpu* under that one
	name, for readers that add up a single event.

*--header*
	Describe the machine and the events first, in lines that start with *#*.

*--header-only*
	Print only that.

*--show-task-events*
	Show when threads are named, begin and end.

*--show-mmap-events*
	Show maps, with <_BUILD-ID_> where the record has one, else device, inode and generation.

*--show-lost-events*
	Show where records were dropped.

*--show-switch-events*
	Show context switches.

*--ns*
	Show times to the nanosecond.

*-G*, *--hide-call-graph*
	Give every sample one line.

*--max-stack* _N_
	Show at most _N_ frames, not counting inlined ones.

# DIFFERENCES FROM PERF

These are deliberate, and relative to perf 6.1.

- A frame shows its run-time address. In a user's stack perf shows the offset in the file.
- A return address is shown as it was on the stack. perf shows one less when it unwinds with DWARF.
- Names and frames are those of *psym*(1), which has its own rules for inlines, aliases and files
  that have changed.
- A return address of 0, with which a chain ends, is not shown as a frame.
- A stack that was cut ends in a frame named *[truncated]*, and *[gap]* follows a frame that may
  lack its caller. The stack of a wait starts with
  *[blocked]* or *[runnable]*; its time is when it began, and its period how long it lasted.
- A line break in a name becomes a space. On a terminal, all control characters are escaped.
- A field that was not recorded is left out, and is no error.
- Addresses have no names in addr, nor in the text of a tracepoint. libtraceevent's plugins are not
  used. Where it cannot follow a print format, the text is _NAME_=_VALUE_ pairs.
- data_src is spelled out in the words of the NDJSON's *mem*.
- The leader of a read group is shown even if it has not counted.
- *--header* leaves out the file's layout and date, topology, capabilities, clocks and compression:
  *pevt-decode --header* has all that the recording says.
- A line of *psym --merge* is printed *count* times, with equal shares of its period and time 0.
- A sample without its *attr* line is printed with a stack.
- To choose samples, use *jq*(1) before *pscript*.

# EXAMPLES

A file for speedscope or the Firefox Profiler:

```
psym perf.data | pscript -F +pid >app.perf
```

What was mapped, and when:

```
psym perf.data | pscript --show-mmap-events | grep PERF_RECORD_MMAP
```

The hottest instructions:

```
psym perf.data | pscript -G -F ip,sym,symoff | sort | uniq -c | sort -rn | sed 5q
```

# SEE ALSO

*psym*(1), *pevt-decode*(1), *pfold*(1), *perfpipe*(7), *perf-script*(1)
