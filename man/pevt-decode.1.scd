pevt-decode(1)

# NAME

pevt-decode - turn a perf recording into NDJSON

# SYNOPSIS

*pevt-decode* [*--header*] [_OPTION_...] [_FILE_...]

# DESCRIPTION

*pevt-decode* reads what *pcap-rec*(1), *perf record* or Android's simpleperf wrote. It prints a
*header*, the features, an *attr* for each event, and then every record and sample in time order, one
to a line. *perfpipe*(5) describes the lines.

It reads file mode (through a pipe too), pipe mode, and the directories of *perf record --threads*;
every version of the header, either byte order and word size, and zstd compression. Recordings in
pipe mode may be concatenated.

- An event has the name that the recording stores, or else perf's usual one, such as *cpu-clock:u*.
- A tracepoint's payload becomes *fields*, and *trace* in the kernel's own wording. Without a usable
  format it stays *raw*.
- Each member of a read group gets its *delta*.
- A deferred call chain is joined to its samples. If it never comes, they are *truncated*.
- Hardware trace is skipped. Each *auxtrace* line gives the *size* of one piece, and standard error
  the total.
- Round markers and compressed records only frame others, and have no line.

A stack copy is printed as *user_stack*. It is process memory, so a file that receives one is made
readable by its owner alone.

# OPTIONS

The options that all filters share, and the exit status, are in *perfpipe*(7).

*--header*, *--header-only*
	Print only the header, the features and the attrs. The data is not read.

# DAMAGE

A file that was cut short, or whose recorder was killed, yields every whole record. So does one with
a broken feature, or a broken record whose size is intact. After them comes a *damage* line with the
offset and the cause, and the exit status is 3.

File mode keeps its features at the end. Without them there are no build ids, stored event names or
tracepoint formats.

# LIMITS

Input past one of these is damage:

|[ *What*
:< *Limit*
|  Events, or tracepoint formats
:  65,536
|  Event ids
:  4,194,304
|  Values in one record or feature
:  2,097,152
|  Tracing data in pipe mode, or one record of simpleperf
:  64 MiB
|  Decompressed size
:  128 MiB plus 4,096 times the compressed size
|  zstd window
:  128 MiB, which level 22 needs

Past these, reading goes on:

- Records from a pipe or from compressed data wait for their turn in at most 512 MiB. Then the
  oldest go early, and some may be out of order. This takes rings of that size, or a recording
  without round markers. Records in an uncompressed file wait where they lie.
- Records wait behind a sample whose deferred call chain has not come, in at most 16 MiB. Then they
  overtake it. Beyond 128 MiB of such samples, further ones are *truncated*.
- 20 places of damage are listed, and the rest counted in *unlisted*.

# EXAMPLES

Where and how a recording was made:

```
pevt-decode --header perf.data | jq -r 'select(.type == "feature") | [.name, (.value | tostring)] | @tsv'
```

How many records there are of each type:

```
pevt-decode perf.data | jq -r .type | sort | uniq -c
```

Every file that was mapped:

```
pevt-decode perf.data | jq -r 'select(.type == "mmap2").path' | sort -u
```

# SEE ALSO

*pcap-rec*(1), *psym*(1), *pscript*(1), *perfpipe*(5), *perfpipe*(7)
