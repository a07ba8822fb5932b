phistory(1)

# NAME

phistory - keep a history of profiles in a folder or in ClickHouse

# SYNOPSIS

*phistory put* _PLACE_ [*--label* _KEY_=_VALUE_]... [_FILE_...]++
*phistory get* _PLACE_ [*--since* _WHEN_] [*--until* _WHEN_] [*--label* _KEY_=_VALUE_]...++
*phistory list* _PLACE_++
*phistory init* _PLACE_ [*--cluster* _NAME_]

# DESCRIPTION

*put* stores the windows that *psym --window* writes. *get* adds up those that
you choose, and writes merged NDJSON for any view, with what those windows lost.
*list* shows each label, and the span and number of the windows that have it.
*init* prepares a place. _PLACE_ is a folder, or the http(s) URL of ClickHouse;
both give the same answers.

A history keeps each stack's thread name, functions, lines, objects, marks and
cgroup. It does not keep ids of tasks or places within functions: a frame's *ip*
is only where in a page its function starts.

A window is stored whole or not at all, and counts once, however often it is put
with the same labels. So after any failure, put the stream again.

# OPTIONS

*-l*, *--label* _KEY_=_VALUE_
	With *put*, add this label. *host* is the recording's host unless you give
	it. With *get* and *list*, require it; values of one key are alternatives.
	*event*, *cgroup*, *unit* and *container* come from the samples, and the
	start of a container's id is enough.

*--since* _WHEN_, *--until* _WHEN_
	Take the windows that start from the first on, and before the second. _WHEN_
	is an age (*2h*, *7d*), *22:00*, *2026-01-31*, *2026-01-31T22:00*, or *@* and
	seconds since 1970. Times are local unless they end in *Z* or an offset.

*-e*, *--event* _NAME_
	Get only this event, named as in *pfold*(1).

*--step* _TIME_
	Keep a time axis for *pflame* and *pfold --interval*. A window goes to the
	step in which it starts.

*--keep* _TIME_, *--max-size* _SIZE_
	Remove a folder's oldest windows while putting, up to an hour of a host at
	a time.

*--cluster* _NAME_
	Make tables that spread over this cluster of ClickHouse.

*--spool* _DIR_, *--spool-size* _SIZE_
	Windows wait here until ClickHouse has them; by default, up to 256M in
	_$XDG_STATE_HOME/perfpipe/spool_. While the server is away and the spool is
	full, the oldest are dropped, and their samples count as lost. If some still
	wait when the input ends, the status is 1, and the next *put* sends them.

*--cacert* _FILE_
	Check the server's certificate against this one, not the system's.

*-i*, *-o*, *-f* and *--debug* are as in *perfpipe*(7).

# ONE HOST

The package's unit *perfpipe.service* is not enabled. It runs this, and takes
other options from *RECORD* and *PUT* in _/etc/default/perfpipe_:

```
pcap-rec -a -F 19 | psym --merge --window 60s |
    phistory put /var/lib/perfpipe --keep 14d --max-size 2G
```

See one service's night, and compare two releases:

```
phistory get /var/lib/perfpipe --since 12h --step 1m -l unit=nginx.service |
    pflame > night.svg
pfold --diff <(phistory get /var/lib/perfpipe -l release=41) \\
    <(phistory get /var/lib/perfpipe -l release=42)
```

# A FLEET

Run *init* on each node of the cluster; running it twice does no harm. Then give
any node's URL as the place, in *PUT* too:

```
phistory init https://node1:8443 --cluster fleet
phistory get https://node1:8443 --since 1h -l env=prod | pfold --top
```

The database is *perfpipe*, unless the URL ends in *?database=*_NAME_. The user
and password come from *CLICKHOUSE_USER* and *CLICKHOUSE_PASSWORD*, else from
_~/.netrc_. A *get* that some shard does not answer fails.

The table *stacks* has each stack once. *windows* has the sums, sharded by host
and partitioned by days since 1970; drop a partition to forget a day. Add shards
only while the spools are empty, since a window that is sent again must reach
the shard that has it. Tests run against ClickHouse 18.16, and use only SQL that
later versions document too.

# THE FOLDER

Each window is a file _day=DATE/host=NAME/hour=HH/START-ID-CHAIN-N.json.zst_, by
UTC. It holds one JSON object: *version* (1), *id*, *start_ms*, *end_ms*,
*labels*, *losses*, and these lists:

*frames*
	Each has an *id*, and a *frame* as in *perfpipe*(5).

*stacks*
	Each has an *id*, a *task* with the thread's name and the stack's marks,
	and the ids of its *frames*, innermost first.

*series*
	Each has an *event*, *cgroup*, *unit* and *container*, and three lists of
	one length: *stacks*, *counts* and *periods*.

Ids of frames and stacks hold within a _CHAIN_, whose files list only those that
are new to it. So remove whole chains or hours, never single files. This gives
DuckDB one unit's samples by function:

```
WITH windows AS (
  SELECT *, split_part(filename, '-', -2) AS chain
  FROM read_json('/var/lib/perfpipe/*/*/*/*.json.zst', filename = true,
                 sample_size = -1, union_by_name = true)),
frames AS (SELECT chain, unnest(frames, max_depth := 2) FROM windows),
stacks AS (SELECT chain, unnest(stacks, max_depth := 2) FROM windows),
series AS (SELECT chain, unnest(series, max_depth := 2) FROM windows),
sums AS (SELECT chain, unnest(stacks) AS stack, unnest(counts) AS samples
         FROM series WHERE unit = 'nginx.service' AND event = 'cpu-clock')
SELECT f.frame.sym, sum(samples) FROM sums
JOIN stacks s ON s.chain = sums.chain AND s.id = stack
JOIN frames f ON f.chain = s.chain AND f.id = s.frames[1]
GROUP BY ALL ORDER BY 2 DESC;
```

# SEE ALSO

*pcap-rec*(1), *psym*(1), *pfold*(1), *pflame*(1), *perfpipe*(7)
