psym(1)

# NAME

psym - unwind the samples of a recording and name their frames

# SYNOPSIS

*psym* [_OPTION_...] [_FILE_...]

# DESCRIPTION

*psym* reads raw frames or NDJSON, with the same result from both, and writes NDJSON in which each
sample has a *comm* and a *stack* in place of its call chain and stack copy. Other records pass
through. Given its own output, it names the frames that have become nameable; it cannot unwind
again, as the stack copies are gone.

Where the recording has waits, they become samples of *off-cpu*; see *perfpipe-wall*(7).

A frame gets the right name or none. An unnamed frame says *why*, and a stack that does not reach
its root is *truncated*, and a frame that may lack its caller has *gap*. If anything is missing, a
summary on stderr says from what share of the samples, and what would supply it.

# OPTIONS

*--merge*
	Join samples with the same event, process, thread, comm, cgroup and stack into one line, with a
	*count* and the summed *period*. Times, CPUs, data addresses and all other fields of single
	samples are dropped. The table is bounded, and is not used while few stacks repeat, so equal
	lines may recur. This is the fast path for large recordings.

*--window* _TIME_
	Merge each such stretch of the wall clock by itself, for *phistory*(1). Two seconds after each
	multiple of _TIME_, even in silence, its sums are written with their *window*, and then a
	*window* line with its losses. A wait is divided among its windows. The recording needs the
	time of day, which *pcap-rec* and *perf record -k* give it.

*--inline*, *--no-inline*
	Show inlined functions as frames, as is the default, or don't.

*--lines*
	Add *file* and *line* to frames.

*--params*
	Keep parameter lists in C++ names.

*--no-demangle*
	Keep symbols as they are.

*--ids*
	Give every frame its object's identity and *dso_off*. Otherwise only interrupted and unnamed
	frames have them.

*--symfs* _DIR_
	Look for the recording's paths under _DIR_.

*--debug-dir* _DIR_
	Also look in _DIR_ for debug files, and for what *pbuildid --collect* gathered. May be repeated.

*--kallsyms* _FILE_
	Name the kernel from this copy of /proc/kallsyms or System.map. It may be from another boot.
	Nothing in it identifies a kernel, so it is taken on trust.

*-k*, *--vmlinux* _FILE_
	Name the kernel from this image, with inlines and lines if it has DWARF. It is refused if its
	build id is not the recording's.

*--cmdline*
	Keep the recorder's command line. In perf's recordings it has the command's arguments.

*-j*, *--jobs* _N_
	Load binaries and find names on up to _N_ threads, one of which also reads and unwinds. The
	default is the number of CPUs that *psym* may run on. The output is the same for every _N_.

*--strict*
	Exit with status 1 if a frame is unnamed or doubtful, a stack is cut or may lack callers, or samples were
	lost. The output is the same.

The options of all filters are in *perfpipe*(7). *--debug symbols* shows each file tried and why it
was refused; *--debug unwind* shows each step of each stack.

# WHICH FILE NAMES AN ADDRESS

Only the file that ran: one with the same build id or, where there is none, with the same inode and
generation and no change since it was mapped. *psym* looks at the recorded path, in the store of
*pcap-rec*(1), in perf's ~/.debug, and under *--symfs* and *--debug-dir*. If a recording holds too
little to tell, the path is used only on the host that made it or under *--symfs*, and the summary
calls those names unverified. So are those from the file of a *perf record* that was killed, which
names no host, where the inode is found here. If a file is overwritten while *psym* reads it, the
store's copy takes over; without one, further frames are *file-changed*.

A library may lie uncompressed in an archive, such as an APK. Text that a program has copied onto
huge pages is named if *pcap-rec* found its bytes to be the file's. The pieces of
*perf record --switch-output* inherit each other's maps, if they are given in order and none is
missing.

Symbols come from .symtab, MiniDebugInfo, .dynsym, the PLT and Go's .gopclntab. Debug files are
found by build id and by .gnu_debuglink, with dwz's shared files, .dwo and .dwp files, and sections
compressed by zlib or zstd. The servers in *DEBUGINFOD_URLS* are asked only about sampled objects
that have no local symbols. If one fails, that is said, and the next run asks again.

C++, Rust, D and OCaml names are demangled. Of a function's aliases, the public one is shown, without
its version. Where a linker has folded identical functions into one, the name is that of the one
that DWARF describes, so that inlined frames fit it. A lambda without a symbol is *{lambda:LINE}*. A
function without a name has *fn_off*, its offset in the file, if unwind tables give its bounds.

The running kernel's symbols are used only for its own build id or, unverified, for a recording
from this host that has none. Modules are rebased by their own maps; a build id that two share is
ignored. BPF programs are named by
the recording's *ksymbol* records.

Generated code is named from the process's jitdump or /tmp/perf-PID.map; see RUNTIMES in
*perfpipe*(7). A list belongs to one image of one process, and a fork inherits what was listed
before it. It must be a regular file of the process's owner or of root. Once the process has gone,
that means a copy that *pcap-rec* kept, a jitdump with the recorded inode, or a file of yours or of
root's. A jitdump's times count only if the recording used the monotonic clock, as *pcap-rec* does.

Runtimes buffer their lists. So a sample of generated code waits, with the later samples of its
thread, until the list is known to cover its time or the process has ended. Output is therefore in
order for each thread, but not between threads. Once 128 MB of samples wait, the oldest go on, and
take no name from a list that may be behind.

A JVM's own perf map is a snapshot of one moment, and its addresses are soon reused. A method that
it names is *doubtful*, unless *pcap-rec* saw the same in one snapshot before the sample and in one
after. So is a name from a perf map that another process with that pid may have written.

# WHY A FRAME IS UNNAMED

|[ *why*
:< *Meaning*
|  no-symbols
:  The object is stripped, and no debug file was found
|  between-symbols
:  The object has symbols, but none covers the address
|  no-map
:  Nothing was mapped there: junk in a frame-pointer chain, or a lost record
|  maps-lost
:  Map records had been lost, and *pcap-rec*(1) had yet to read the maps again
|  file-missing
:  The file was not found
|  file-changed
:  The file at that path is not the one that ran
|  file-unreadable
:  The file cannot be opened, or is not usable ELF
|  other-host
:  The recording is from elsewhere, and does not identify the file
|  no-jit-map
:  Generated code, with no perf map or jitdump
|  not-in-jit-map
:  The runtime did not list this code
|  jit-list-behind
:  The runtime was killed, or was still running, with part of its list unwritten
|  jit-list-foreign
:  The list is a link, or belongs to another user
|  jit-ambiguous
:  Different functions had this address, and no times tell them apart
|  no-kernel-symbols
:  It is not the running kernel, and no list or image of it was found
|  kernel-hidden
:  kernel.kptr_restrict hid the addresses, when recording or now
|  no-stack
:  Nobody saw where the thread spent this time; see *perfpipe-wall*(7)
|  guest
:  Code of a virtual machine or hypervisor

# UNWINDING

A step to a caller needs evidence, and must land just after a call. A stack is whole only if it ends
at a known root: the start of a process, thread, fiber or goroutine, or Go's scheduler. Any other is
*truncated*. A frame whose caller is skipped, or may be, has *gap*, which views show as *[gap]*.

A stack copy is unwound by .eh_frame, .debug_frame or Go's tables, through signal handlers, PLT
stubs and the vDSO. For code with none of these, the rule is derived from its instructions. What
still has no rule is crossed by frame pointer. Where the copy ends, or Go has switched stacks, the
kernel's frame-pointer chain is joined on.

A sample without a copy has only that chain. It has a gap at each function that keeps no frame
pointer, and is cut where it strays from return addresses or reaches the kernel's limit (127, unless
the recording says otherwise). Where a file is not at hand, its part of the chain is taken on trust.

*longjmp* is shown under the function that it lands in, and a callback from C into Go under the
goroutine that called C, each with a gap. Go's work to grow a stack or preempt a goroutine is cut off
from that goroutine, or has a gap.

With a precise event the leaf is the sample's *ip*, and its callers are from the later interrupt. If
the leaf had returned by then, it has a gap unless the code shows who called it.

# FILES

_$XDG_CACHE_HOME/perfpipe-derived_, else _~/.cache/perfpipe-derived_
	Private copies of what is slow to get: this boot's /proc/kallsyms, and compressed debug sections
	that inflate to over 16 MB. Beyond 2 GB the least recently used go. The folder may be deleted at
	any time, and *psym* works without it.

# LIMITS

Stack copies of x86-64 and arm64 are unwound, on any host, to at most 8192 frames. Recordings of other
architectures, and 32-bit processes, use their call chains. Stacks in branch records
(*--call-graph lbr*) are not used. Generated code has lines only from a jitdump.

On arm64 the link register completes a user chain whose leaf has no frame. The kernel gives none for
its own code, where such a leaf's caller is skipped without a mark. Nor does it for a blocked thread:
there the caller is worked out from the calls in the code, or else marked as a gap. Go's work on
its system stack is cut from its goroutine, since the kernel's chains there only go up.

Only the DWARF units that samples touch are parsed, but a compressed section has to be inflated
whole; a large one goes to an unlinked file in *TMPDIR*, or to memory if that is full.
*--no-inline* without *--lines* avoids that.

The kernel ends a stack copy at the first page that the thread has never touched, as in a large array.

Generated code that is known only from a perf map can hide its caller, with no gap, in the few
instructions between leaving its frame and returning.

Tasks outside the recorder's pid namespace all have pid 0, so their user frames are *no-map*. Their
*comm* is *[other-namespace]*.

# EXAMPLES

Where the time went:

```
psym --merge perf.data | pfold --top
```

The hottest source lines:

```
psym --lines perf.data | pfold --sort line
```

How many frames of each object are named, or why they are not:

```
psym perf.data | jq -r '.stack[]? | .dso + " " + (.why // "named")' | sort | uniq -c
```

# SEE ALSO

*perfpipe*(7), *perfpipe*(5), *pcap-rec*(1), *pbuildid*(1), *pfold*(1)
