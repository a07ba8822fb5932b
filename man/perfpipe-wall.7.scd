perfpipe-wall(7)

# NAME

perfpipe-wall - where threads spend their time, on a CPU or waiting

# SYNOPSIS

*pcap-rec --off-cpu --* _COMMAND_ *| psym | pfold | pflame >* _wall.svg_

# DESCRIPTION

When a request is slow and the CPU is idle, the answer is in the waits. *pcap-rec --off-cpu* records
them with any target, and *psym* gives each moment of each thread a stack. A thread's wall time adds
up to its lifetime within the recording, even if it blocked before the start and never wakes.

|[ *A stack ends in*
:[ *Event*
:< *The thread was*
|  a function
:  cpu-clock
:  running
|  [blocked]
:  off-cpu
:  waiting for a lock, a file, a timer or another thread
|  [runnable]
:  off-cpu
:  waiting for a CPU, after it was preempted or woken

The views show *wall*, which is both events, and *-e* picks one. Weights are nanoseconds. Time whose
stack nobody saw is under *[unknown]*, and its frame has the *why* "no-stack".

It needs no privileges and no frame pointers, and never stops a thread or interrupts a system call.
Root also gets the kernel's frames. In a live pipe, a wait that was seen shows within about half a
second, and a shorter one that was missed a second later.

# WHAT IS EXACT AND WHAT IS SAMPLED

The kernel writes a small record at each context switch, so the length of every wait is exact. Stacks
are sampled, so their cost follows *-F*, however often threads switch. At a quarter of that rate,
*pcap-rec* reads the stacks of threads that have newly blocked. It reads no more of them than the
clock could sample on all CPUs, and does not read a thread again until that has run.

- A wait that was seen has its own stack. At the default rate, a thread that blocks for over about
  30 ms is always seen.
- If it blocks more briefly and is missed, that wait gets the stack of the nearest one that was seen,
  of the same thread, of similar length, and within a second. It never gets that of a sample on a CPU.
- The time from being woken to running comes from the scheduler's statistics, and is shared among
  the thread's latest waits. It has their stacks, and is *[runnable]*.

A thread that is preempted while it computes is charged where it resumes. Other preemptions go under
*[unknown]*, within those callers that the sixteen stacks before them and the one after share. So does
an ordinary user's time in the kernel, where there are no samples; after a long stretch there, within
no callers.

Root also gets the stacks of some preemptions, such as those of a thread that gives way to one that
it has woken. They are sampled for a whole CPU, so other programs that switch often leave few. Such a
stack stands for missed preemptions between two sightings of it, and for those under *[unknown]* if
the thread was working within the same callers when it was seen.

With *-C*, a thread counts from when it first runs on one of those CPUs, or from the start if it may
run nowhere else. Its time on other CPUs is *[unknown]*.

# IN THE STREAMS

*psym* writes a wait as a sample of the event *off-cpu* with a *state*. It lasts from *time* for
*period* nanoseconds. A long wait comes in slices, brief ones may come as one sum, and all may come
seconds after later samples. The period of *cpu-clock* is the time for which the thread really ran.

Raw frames have switch records, and samples of three events that *psym* uses up: *wait-stack*,
*switch-stack* and *run-delay*. perf reads them too, but does not pair them.

# OTHER RECORDERS

These give the same view. They do not tell when a thread was woken, so all of such a wait is
*[blocked]*.

|[ *Recorded with*
:< *Limits*
|  perf record -g --switch-events -e cpu-clock -e sched:sched_switch
:  Threads that never run are missing. *context-switches* can stand for the tracepoint
|  perf record --off-cpu
:  No *[runnable]*. Only the long waits of newer versions have times
|  simpleperf record --trace-offcpu
:  Threads that never run are missing

# LIMITS

Reading a blocked thread takes the right to trace it. Where *kernel.yama.ptrace_scope* is 1, as on
Ubuntu, an ordinary user has that only for the command and its descendants. *pcap-rec* says when it
is refused, and those waits are *[unknown]*.

Where hundreds of threads all wait briefly, each is seen seldom, and more of their short waits are
*[unknown]*. A higher *-F* helps.

The kernel does not show a blocked thread's frame pointer, so its stack is copied even under
*--call-graph fp*.

# EXAMPLES

Where the time of a command goes:

```
pcap-rec --off-cpu -- sh -c 'sleep 0.1; ./app' | psym | pfold | pflame > wall.svg
```

In a server, the threads that wait for work outweigh all else. Find where they idle and drop that, or
keep only the time within the function that serves a request:

```
./app &
pcap-rec --off-cpu -p $! --duration 10 | psym > server.ndjson
pfold --sort comm,sym --children server.ndjson       # the idle places are near the top
pfold --ignore 'epoll_wait|pthread_cond_wait' server.ndjson | pflame > busy.svg
pfold --focus walk server.ndjson | pflame > requests.svg
```

The five longest stretches of waiting:

```
pcap-rec --off-cpu -- sleep 0.1 | psym |
  jq -sc 'map(select(.state)) | sort_by(-.period)[:5][] | [.period, .state, .stack[].sym]'
```

# SEE ALSO

*pcap-rec*(1), *psym*(1), *pfold*(1), *perfpipe*(7), *proc*(5)
