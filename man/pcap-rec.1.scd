pcap-rec(1)

# NAME

pcap-rec - sample a command, processes or CPUs into a raw perf stream

# SYNOPSIS

*pcap-rec* [_OPTION_...] *--* _COMMAND_ [_ARGUMENT_...]

*pcap-rec* [_OPTION_...] *-p* _PID_,... | *-t* _TID_,... | *-a* | *-C* _CPUS_ | *-G* _CGROUP_

*pcap-rec --list*

# DESCRIPTION

*pcap-rec* copies what the kernel samples to standard output or a file, in perf's pipe mode, for
*psym*(1) or *perf script -i -* to read. With no options it follows the command's threads and
children, and samples cycles, else cpu-clock, at 997 Hz, with enough of the stack to unwind
binaries that lack frame pointers. While the stream is on standard output, the command's output
goes to standard error.

It needs no privileges and changes no system setting. Where the user may not sample the kernel, it
says so and records user stacks. A closing line gives samples, losses and bytes.

# TARGETS

Given with a target, a command only sets the length of the recording. A recording also ends when
its processes or threads have gone, or its cgroup is removed.

*-p*, *--pid* _PID_,...
	These processes, with all their threads, and the threads and children that they start. Spaces
	and newlines separate ids too, so *-p "$(pgrep nginx)"* works.

*--children*
	With *-p*, also the descendants that exist already, such as a server's workers.

*-t*, *--tid* _TID_,...
	These threads, and the threads and children that they start.

*-a*, *--all-cpus*
	Everything. This, *-G* and *-C* alone take root, CAP_PERFMON or a perf_event_paranoid of 0.
	Their samples carry the cgroup.

*-C*, *--cpu* _CPUS_
	Everything on these CPUs, such as *0,4-7*; with *-p*, *-t* or *-G*, only that.

*-G*, *--cgroup* _CGROUP_
	Everything in this cgroup and below it, such as *system.slice/nginx.service*. The stream
	tells of a process only once it has been sampled there.

*--duration* _SECONDS_
	Stop after this long, and end the command. *500ms*, *2m* and *1h* work too.

*-D*, *--delay* _MILLISECONDS_
	Start sampling, and counting *--duration*, after this long. *2s* works too.

# OPTIONS

*-e*, *--event* _EVENTS_
	A list of events, described below. May be repeated.

*--list*
	List this machine's events.

*-F*, *--freq* _HZ_, *-c*, *--count* _N_
	Take _HZ_ samples a second (*max* is the most allowed), or one every _N_ events. Tracepoints
	and breakpoints are otherwise sampled every time. Where *-a*, *-C* or *-G* copies stacks on more
	than 32 CPUs, the default rate is lowered so that they take 32,000 samples a second together.

*--call-graph* *dwarf*[,_BYTES_]|*fp*|*none*
	Copy up to _BYTES_ of the stack, follow frame pointers, or record no stack. The default is the
	largest copy, 65528, or 32768 where the rings are small. *-g* is accepted, and leaves the default.

*--off-cpu*
	Also record where and how long threads wait, as *perfpipe-wall*(7) describes. The default event
	is then cpu-clock.

*--switch-events*
	Add a record of each context switch, with no stack.

*-d*, *--data*
	Add data addresses, data sources, the user's registers and the maps of all data, for
	*ptype*(1). Without it, only code and the other segments of its binaries are in the stream.

*--sample-cpu*
	Add the CPU. Tracepoints, *-a*, *-C* and *-G* imply it.

*-k*, *--clockid* _CLOCK_
	*monotonic*, which is the default and the clock of jitdump files, *monotonic_raw*, *realtime*,
	*boottime* or *tai*. Hardware events allow only the first two.

*-o*, *--output* _FILE_
	Write to _FILE_, with mode 0600. Once the recording has started, what _FILE_ held is in
	_FILE_*.old*.

*--switch-output* _TIME_|_SIZE_|*signal*
	Rename _FILE_ to _FILE_*.*_YYYYMMDDhhmmsscc_, in UTC, and go on in a new one: this often, as in
	*5m*, at this size, as in *100M*, or only on SIGUSR2, which works with the other two as well.
	No sample falls between two pieces, and each can be named alone.

*-m*, *--mmap-pages* _PAGES_
	The ring of each CPU, in pages or as a size such as *8M*, rounded up to a power of two. The
	default suits the rate and the stack size. Rings shrink to fit *ulimit -l*; if they then hold
	too little, the default rate is lowered, with a message.

*--buffer-size* _SIZE_
	Hold this much for a slow reader (64M). Beyond it, samples are dropped and counted in the
	stream. Map and task records have 32 MB more.

*--jit*
	Ask the runtimes that the command starts to list their code; see RUNTIMES in *perfpipe*(7).
	This adds to NODE_OPTIONS, JAVA_TOOL_OPTIONS and ERL_FLAGS, and sets PYTHONPERFSUPPORT and
	DOTNET_PerfMap\* unless you have. Lists are kept in the cache. What Node writes into its
	working directory is removed at once; Node, Python and Erlang leave their usual files in /tmp.
	Where Node cannot write in its working directory, it prints its log instead.
	A JVM that cannot see the agent, as in a container, does not start.

*-N*, *--no-cache*, *--cache-size* _SIZE_
	Keep no copies of what ran, or this much of them (2G). See FILES.

*-q*, *--quiet*
	Omit the closing line, unless something was lost.

# EVENTS

*cycles*, *LLC-load-misses*, *page-faults*
	Hardware, cache and software events, by perf's names. On a hybrid CPU, the first two kinds
	are opened for each kind of core.

*r1a8*, *cpu/event=0xa8,umask=1/*, *cpu/mem-loads,ldlat=30/*
	Raw events, and a PMU's terms and names from sysfs. Any event takes the terms *period=*,
	*freq=* and *name=*.

*sched:sched_switch*, *syscalls:sys_enter_\**
	Tracepoints. Tracefs must be mounted and readable.

*mem:*_ADDRESS_[*/*_LENGTH_][*:r*|*w*|*rw*|*x*]
	A breakpoint.

*{cycles,instructions}*
	A group, which is scheduled as one.

_EVENT_*:upp*
	Modifiers: *u* user, *k* kernel, *h* hypervisor, *G* guest, *H* host, *I* not when idle, *D*
	pinned, *e* exclusive, *p* to *ppp* more precise, *P* as precise as possible.

*P* says which precision it got. On AMD, precise events also sample guests, since IBS cannot leave
them out.

# LOSSES

Each of these is said at the end, and travels in the stream to every view.

*Lost samples*
	A ring or the buffer was full. The closing line counts them.

*Lost map and task records*
	These have rings of their own. When one overflows, the maps are read again from /proc, and user
	frames from in between stay unnamed.

*Throttling*
	The kernel paused an event that exceeded kernel.perf_event_max_sample_rate.

*Multiplexing*
	There were more events than counters, so each ran for part of the time. Weights are not scaled.

*-p* and *-t* take two descriptors for each thread and CPU, and one for each further event. If
*ulimit -n* is too low for that, they take one fewer, and maps share the rings of samples.

# STACK COPIES

A copy ends with the thread's own stack, short of the environment and of neighbouring memory. Where
that end cannot be seen in the copy, as with coroutines and very deep stacks, all but code and
stack addresses is zeroed. Otherwise it holds the thread's local variables: treat a recording as
you would a core dump, and share the output of *psym*(1) instead.

The kernel's frame-pointer chain is kept only where it runs on past the copy. perf shows the frames
within the copy twice in those samples.

# SIGNALS AND EXIT STATUS

SIGINT, SIGTERM and SIGHUP end the recording and are passed to the command and its descendants,
SIGHUP as SIGTERM. These also get SIGTERM when the time is up or the output fails. A command that
handles a signal has six seconds before a harder one follows. A second signal kills everything, and
so does a reader that takes nothing for five seconds after the first. After SIGKILL, the output
lacks about the last tenth of a second, and the command gets SIGTERM. SIGUSR2 does nothing without
*--switch-output*. The command keeps the signals that were ignored or blocked. If it leaves processes
behind, as a daemon does, they are named and left running.

The status is the command's, or 128 plus the signal that ended it; 0 if there is no command, or the
recording outlived its time or target; 127 or 126 if the command was not found or could not run. If
writing fails the status is 1, and a file ends with its last whole record.

# FILES

_$XDG_CACHE_HOME/perfpipe_, else _~/.cache/perfpipe_
	Private copies of the binaries, the vDSO and the JIT maps that were in use, so that *psym*(1)
	can name them after a rebuild, a deletion or the end of a container. When it is full, copies of
	files that are still in place go first, and JIT maps last. What would not fit is not copied.
	The folder may be deleted at any time.

# LIMITS

Hardware events, their groups and multiplexing have run on QEMU's emulation of Arm's counters. Cache
and raw events, precise sampling and hybrid CPUs are tested only against made-up sysfs trees and a
stand-in for the system call. Nothing has run on Intel's or AMD's counters, or on arm64 hardware.

Stacks are copied for 64-bit processes on x86 and arm64; others get frame-pointer chains. Modules and
BPF programs are looked up when a sample first reaches them, the latter only with CAP_SYS_ADMIN.
Events from perf's vendor tables, filters, the modifier *S* and branch stacks are not supported:
record those with perf.

# EXAMPLES

Where a program spends its time:

```
pcap-rec -- ./app | psym | pfold --top
```

A running process, for ten seconds at most:

```
./app &
pcap-rec -p $! --duration 10 -o app.data
psym app.data | pfold | pflame > app.svg
```

Every page fault, with its address:

```
pcap-rec -e page-faults:u -c 1 -d -- ./app | psym | jq -r 'select(.type == "sample").addr'
```

# SEE ALSO

*perfpipe*(7), *perfpipe*(5), *psym*(1), *perf-record*(1), *perf_event_open*(2)
