perfpipe(7)

# NAME

perfpipe - Linux profiling as small Unix filters

# SYNOPSIS

*pcap-rec --* _COMMAND_ *| psym | pflame >* _cpu.svg_

# DESCRIPTION

|[ *Tool*
:[ *Reads*
:[ *Writes*
|  *pcap-rec*(1)
:  perf_event rings
:  raw frames, as in perf.data
|  *pevt-decode*(1)
:  raw frames
:  NDJSON, in time order
|  *psym*(1)
:  raw frames or NDJSON
:  NDJSON with named stacks
|  *pfold*(1)
:  named or folded stacks
:  folded stacks, tables, pprof
|  *pflame*(1)
:  named or folded stacks
:  a flame graph in SVG
|  *pscript*(1)
:  NDJSON
:  the text of perf script
|  *pannotate*(1)
:  named stacks
:  hot lines and instructions
|  *ptype*(1)
:  named stacks
:  the struct members touched
|  *pbuildid*(1)
:  a recording or ELF file
:  build ids
|  *phistory*(1)
:  windows of named stacks
:  a history, and sums from it

A name is never a guess: a frame is named from the file that ran, or says why it is not. Nothing
vanishes: samples in equal samples out, plus those reported as lost or filtered, and a cut stack is
marked. *perfpipe*(5) describes the formats.

# OPTIONS OF ALL FILTERS

_FILE_..., *-i*, *--input* _FILE_
	The inputs; *-* is stdin. With none: stdin if it is a pipe, socket or file, else ./perf.data.
	The first bytes tell the encoding, and input from the wrong stage gets a message that shows
	the missing command. If one of several cannot be read, the others still are, the output is
	marked as damaged, and the status is 1.

*-o*, *--output* _FILE_
	Write here instead of stdout. An existing file is left as it is until there is output.

*-f*, *--force*
	Read ./perf.data even if it belongs to neither you nor root.

*--debug* *symbols*|*unwind*|*type-profile*
	Explain decisions on stderr.

*-h*, *--help*, *--version*
	Show the options and an example, or the version.

# IN A PIPELINE

Output is flushed whenever input would block, so a live pipeline shows samples at once. A closed
stdout ends a tool quietly, with status 0. When a file takes a while to read and stderr is a
terminal, the stage that reads it shows a progress bar.

Ctrl-C reaches the whole pipeline. The recorder stops; each filter that reads a pipe drains it,
writes its result and exits with 130. A second Ctrl-C ends everything. Other programs, such as jq,
die at the first, so end a live pipeline that has them with *--duration*.

# RUNTIMES

*pcap-rec --jit --* _command_ names the functions of all of these. To attach with *-p* instead, start
the program as the table says. *pfold --managed* then hides the runtime's own frames.

[[ *Runtime*
:< *To attach*
:< *Named*
:< *Not named*
|  Node
:  node --perf-basic-prof --interpreted-frames-native-stack
:  Functions of all tiers; lines in optimized code
:  Inlined functions
|  Python 3.12 or later
:  python -X perf
:  Functions, with their files
:  Lines
|  Java 17 or later
:  jcmd _PID_ JVMTI.agent_load _AGENT_
:  Compiled and inlined methods, and lines
:  Interpreted methods, which show as Interpreter
|  .NET
:  DOTNET_PerfMapEnabled=1 DOTNET_PerfMapStubGranularity=2
:  Methods, precompiled ones too
:  Inlined methods, lines
|  Erlang, with its JIT
:  erl +JPperf true
:  Functions
:  The scheduler's frames below them

_AGENT_ is the whole path of _lib/perfpipe/libperfpipe-jvmti.so_, in the prefix that holds the tools.
It writes a jitdump into /tmp, or into a folder that is given after its path, for as long as the JVM
runs. With *--call-graph fp*, the JVM needs *-XX:+PreserveFramePointer* too.

# PRIVACY

Stack copies and registers are process memory. A file that receives either is made mode 0600,
through a redirect too. *psym* leaves stack copies out of its output, and registers unless
the recorder's *-d* asked for them; *ptype --json* drops those once it has used them.

*pcap-rec* records its command's name and none of the arguments. perf records them all, and
*pevt-decode* shows them, but *psym* keeps them out unless given *--cmdline*. The paths of mapped
data files stay out too, unless the recorder was given *-d*. perf records those paths and the registers
whenever it copies stacks, so *psym* goes by its command line.

What *psym* and the views do hold is the host's name, the names of threads, cgroups and functions,
the paths of code, and the payloads of the tracepoints that you chose.

Paths from a recording are opened only if they are regular files, and never decide where anything is
written. The network is used only through *DEBUGINFOD_URLS*, and for a URL that you give to
*phistory*.

# EXIT STATUS

|[ 0
:< Done
|  1
:  Failed, in writing too
|  2
:  Wrong usage
|  3
:  The input is damaged; all that could be read was written
|  4
:  *pfold --fail-above* found a share that grew
|  130
:  Interrupted; all that had arrived was written

*pcap-rec* passes on the status of its command.

# EXAMPLES

From a command to a flame graph:

```
pcap-rec -- ./app | psym | pflame > cpu.svg
```

Choose samples with jq, here those of one thread name:

```
psym perf.data | jq -c 'select(.comm == "app")' | pfold
```

Or with grep, which is much faster, here the stacks that pass through a function:

```
psym perf.data | grep -F '"sym":"walk"' | pfold
```

Watch the innermost functions live:

```
pcap-rec -F 99 --duration 2 -- ./app | psym |
  jq --unbuffered -r 'select(.type == "sample") | .stack[0].sym'
```

Ask in SQL, with DuckDB:

```
psym perf.data | grep '^{"type":"sample"' > samples.ndjson
duckdb -c "SELECT stack[1].sym AS leaf, sum(period) AS weight
           FROM 'samples.ndjson' GROUP BY leaf ORDER BY weight DESC"
```

Fold many recordings side by side with GNU parallel, and add them up:

```
parallel 'psym --merge {} | pfold > {.}.part' ::: *.data
pfold *.part > all.folded
```

Record on one host, and name on another that lacks its binaries:

```
pcap-rec -o server.data -- ./app           # on the server
pbuildid --collect objects server.data
psym --debug-dir objects server.data | pfold   # anywhere, with both copied
```

# COMING FROM PERF

|[ *perf*
:< *perfpipe*
|  perf record -g CMD
:  pcap-rec -o perf.data -- CMD
|  perf record -p PID sleep 10
:  pcap-rec -o perf.data -p PID --duration 10
|  perf record --off-cpu CMD
:  pcap-rec -o perf.data --off-cpu -- CMD
|  perf list
:  pcap-rec --list
|  perf report
:  psym --merge | pfold --top
|  perf report -s dso
:  psym --merge | pfold --sort dso
|  perf report -g
:  psym --merge | pfold --tree
|  perf diff
:  pfold --diff BEFORE AFTER
|  perf top -p PID
:  pcap-rec -p PID | psym | pfold --every 2s
|  perf script
:  psym | pscript
|  perf script | stackcollapse-perf.pl
:  psym --merge | pfold
|  flamegraph.pl, difffolded.pl
:  pflame, pflame --diff
|  perf report -D
:  pevt-decode
|  perf report --header-only
:  pevt-decode --header
|  perf buildid-list
:  pbuildid -v
|  perf archive
:  pbuildid --collect DIR
|  perf inject --jit
:  nothing: psym reads jitdumps
|  perf annotate --data-type
:  psym | ptype

# SEE ALSO

*perfpipe*(5), *perf*(1), *jq*(1)
