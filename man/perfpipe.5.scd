perfpipe(5)

# NAME

perfpipe - the formats that the tools read and write

# RAW FRAMES

Raw frames are perf's own format, with nothing private added. *pcap-rec*(1) writes pipe mode, to
files too: it is append-only, so a killed recorder loses only its last moments, and *perf script -i -*
reads it. Readers take pipe, file and directory mode; see *pevt-decode*(1). File mode keeps its
event names at the end, so from a pipe it is first spooled to an unlinked private file in *TMPDIR*.

pcap-rec opens its stream with a *sample_time* feature of zeros, and closes it with one that gives
the recording's span. A stream that has the first and lacks the second is damaged. perf's own pipes
promise no end, and are whole if they stop between records.

samply 0.13 reads no recording in pipe mode, whoever wrote it, and says "NoAttributes". Its viewer, the
Firefox Profiler, opens the text that *pscript* writes.

# NDJSON

One self-contained object to a line, with *type* first, so that any line can be grepped, dropped or
sent elsewhere. A JSON Schema for each type is installed in share/perfpipe/schemas.

```
{"type":"header","version":1,"has_end":true}
{"type":"feature","name":"hostname","value":"web1"}
{"type":"attr","event":"cpu-clock","freq":997,...}
{"type":"mmap2","pid":7,"start":"0x564e2fd32000",...,"path":"/bin/app"}
{"type":"sample","event":"cpu-clock",...,"callchain":["user","0x564e2fd32a10"]}
{"type":"end"}
```

- A *header* starts a recording, so streams can be concatenated. It is not required. A version
  newer than the reader's is refused.
- A header with *has_end* promises an *end* line, and a recording that lacks it is damaged. So keep
  both lines or drop both, as a choice of samples by grep or jq does.
- Types and features have perf's names in lower case. One that is not understood is *unknown*, with
  its number and size.
- Addresses and other 64-bit patterns are "0x..." strings, since jq rounds large numbers. Times (in
  nanoseconds), periods and sizes are numbers. *pid* and *tid* are signed, and -1 if unknown.
- A flag is present only when true.
- Damage becomes a *damage* line with an *offset* or *line* and a *cause*. Filters pass it on and
  exit with status 3, so the last stage knows too.

## Samples

One sample record gives one line, which always has *event*, *pid*, *tid*, *period* and *mode*.

|[ *Field*
:< *Meaning*
|  time, cpu, ip
:  As recorded
|  callchain
:  Before psym: addresses, and context words such as "kernel" and "user"
|  user_stack
:  Before psym: the stack copy in hexadecimal, from the stack pointer up
|  regs
:  The user registers by name, and their *abi*. After psym, only with the recorder's *-d*
|  addr
:  The data address
|  read
:  The members of a read group, each with its *event* and the *delta* since its last sample
|  comm, stack
:  After psym: the thread's name, and one or more frames, innermost first
|  truncated
:  The stack is known not to reach its root
|  state
:  After psym, for a wait: "blocked" or "runnable"; see *perfpipe-wall*(7)
|  count
:  After *psym --merge*: how many samples the line stands for; else 1
|  cgroup_path, unit, container
:  After psym, for *pcap-rec -a* and *-G*: the cgroup, and the systemd unit and container's id in it
|  window
:  After *psym --window*: *start_ms* and *end_ms* since 1970. Its start is then the *time*
|  data
:  After *ptype --json*: the type and member

## Frames

|[ *Field*
:< *Meaning*
|  ip
:  The run-time address. Inlined functions share that of their physical frame
|  sym, off
:  The function, and the distance of *ip* from the start of the physical one
|  why
:  In place of *sym*: the reason that there is none; see *psym*(1)
|  dso
:  The object's path, if the address was mapped
|  build_id, inode
:  The object's identity; *inode* is "MAJOR:MINOR:INODE:GENERATION" in decimal
|  dso_off
:  The offset in the file. For the kernel it counts from \_text or \_stext, for a module from its
   start, and for generated code from 0
|  interrupted
:  *ip* is the next instruction to run. Otherwise it is a return address, and was looked up one
   byte back
|  gap
:  Its caller is missing from the stack, or may be
|  kernel, inlined, jit
:  The kind of code
|  file, line
:  With *psym --lines*. Without it, where a generated function starts, if its runtime says

Interrupted and unnamed frames carry the identity and *dso_off*, and with *psym --ids* all do. So a
stream can be named again after debug files arrive.

## Names are bytes

Output is always valid UTF-8. A byte 0xNN that is not part of a valid character is written as the
private-use character U+F7NN, which jq leaves alone and readers turn back. A name that really holds
one of U+F780 to U+F7FF has each of that character's three bytes written so.

## What readers accept

Filters pass on types and fields that they do not know. They take whatever jq and editors make of a
stream: another order of keys, pretty-printing, objects run together, 1.7e+18, null for an absent
field, CRLF, a byte order mark (UTF-16's too), blank lines, no final newline. Samples are read
fastest as *psym* and *jq -c* write them, with *stack* last.

An event may be 32 MiB long and nested 128 deep. Reading ends at a longer one, and goes on after any
other damage.

# FOLDED STACKS

FlameGraph's format, sorted bytewise:

```
comm;root;...;leaf WEIGHT
```

An unnamed frame is its object, as in [libz.so.1], or [unknown] with no map. A truncated stack is
rooted at [truncated], and [gap] stands where callers may be missing. *pfold*(1) has the rest.

Stacks from a damaged input follow a comment line that says so, which gives the next stage status 3.
Other tools skip it.

Text in which every line has two weights and no stack recurs is a difference, as difffolded.pl
writes it. *pflame* draws it, and other filters refuse it. So if every stack ends in a number, as in
"app;Worker 1", two spaces come before each weight.

# OTHER PROFILES

Every filter that takes named stacks also takes these two, and *psym* turns them into NDJSON. Any
input may be compressed whole by gzip or zstd.

The text of *perf script*
	As perf 3 to 7 and *pscript*(1) print it, with or without stacks. The columns are told by their
	shapes, so any choice of *-F* will do. A single id is taken for the thread's, so *--pid* needs
	*-F +pid*. A sample without a period weighs the fixed period that *--header* shows, or else 1.

pprof
	Each sample type is an event, in its own unit, and the profile's default type is the default.
	The labels *comm*, *pid* and *tid* are kept; without *comm*, the program's name stands for it.
	A profile may be 1 GiB once decompressed. Negative values count as damage.

A frame that has no name in either has the *why* "unnamed-in-input".

# SEE ALSO

*perfpipe*(7), *perf_event_open*(2)
