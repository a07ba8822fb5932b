pbuildid(1)

# NAME

pbuildid - list the build ids of a recording, an ELF file or the kernel

# SYNOPSIS

*pbuildid* [*-v* | *--format* _FORMAT_] [*-H*] [*--missing*] [*--collect* _DIR_] [_FILE_...]

*pbuildid* [*-k*] [*-m*] [_OPTION_...]

# DESCRIPTION

Reads recordings, NDJSON or ELF files, and writes the build id of each object,
once. A terminal gets _ID PATH_. A pipe or file gets one key a line, in the form
that this host's package tools take: _/usr/lib/.build-id/xx/rest_ where that
folder exists, and the bare id elsewhere.

A recording's ids come from its build-id table and from its map records. If it
has a table and its events did not ask for ids in maps, only its head is read,
however large it is.

Two builds at one path are both listed. An id that perf padded with zeros is
shown at its true length.

# OPTIONS

*--format* *ids*|*table*|*rpm*|*json*
	Pin the form. *ids* is the bare id, and *table* is _ID PATH_. *json* is one
	*build_id* record a line; see *perfpipe*(5).

	*rpm* is the link that an RPM installs for each of its binaries. Since one
	unknown key fails all of *debuginfo-install*, an object without a link is
	named on stderr instead. On a host that has no such links, only the kernel
	and the vDSO are left out.

*-v*, *--verbose*
	The same as *--format table*.

*-H*, *--with-hits*
	Only objects that a sample or its call chain lies in. Stack copies are not
	unwound: for the objects in those, pipe in the output of *psym*.

*--missing*
	Only objects for which *psym* would find no DWARF on this machine.

*-k*, *--kernel*
	The running kernel. Input is then read only if it is named.

*-m*, *--kernel-maps*
	The loaded kernel modules. Input is then read only if it is named.

*--collect* _DIR_
	Also copy into _DIR_ what *psym --debug-dir* _DIR_ needs on another machine:
	binaries, debug files, dwz, .dwo and .dwp files, the vDSO, kallsyms and lists of
	JIT code. Objects without a build id are included, for this recording alone.
	Each file is verified as *psym* would verify it, and what cannot be found is
	named on stderr. kallsyms, JIT lists and copies of private files get mode 0600.

*--symfs* _DIR_, *--debug-dir* _DIR_
	Where else to look, as in *psym*(1). RPM's links are looked for under the
	symfs.

For inputs, *-o*, *--debug* and the exit status, see *perfpipe*(7). An ELF file
without a build id gives status 1.

# LIMITS

*pbuildid* never uses the network. If _DEBUGINFOD_URLS_ is set, debug files that
were downloaded earlier count as found.

A .dwo file is collected only if its unit names it by a relative path that does
not lead upwards.

# EXAMPLES

The objects that had samples:

```
pbuildid -v -H perf.data
```

The id of one file:

```
pbuildid --format ids ./app
```

Gather the files for a recording, and use them as another machine would:

```
pbuildid --collect symbols perf.data
psym --debug-dir symbols perf.data | pfold
```

# INSTALLING DEBUG INFO

On Fedora and its relatives:

```
pbuildid | xargs debuginfo-install
```

From a debuginfod server:

```
pbuildid -H --missing --format ids | xargs -rn1 debuginfod-find debuginfo
```

# SEE ALSO

*psym*(1), *pcap-rec*(1), *perfpipe*(7), *debuginfod-find*(1)
