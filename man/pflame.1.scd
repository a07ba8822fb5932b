pflame(1)

# NAME

pflame - draw samples or folded stacks as a flame graph

# SYNOPSIS

*pflame* [_OPTION_...] [_FILE_...]++
*pflame* [_OPTION_...] *--diff* _BEFORE_ _AFTER_

# DESCRIPTION

*pflame* reads what *pfold*(1) reads, and writes one SVG file that needs no
network and shows a picture without scripts. Each box is a function, on top of
its caller, and as wide as its share of the weight. Boxes are in order of name:
left to right is not time.

Give it the output of *psym*(1), and the graph knows its unit, command, host and
date, the objects and lines of its frames, and when they ran. Folded stacks say
none of that. The heading says what share was lost, cut, unnamed or left out,
and in red that the input was damaged.

User code is orange, kernel code blue, inlined code teal, JIT code green and code
without a name grey. A name has the same shade in every graph. In folded stacks,
kinds come from the marks of *pfold --annotate*; without those, the kernel is
still told by its entry points, and some JIT code by its names.

Where threads waited, a box is orange, blue or green as they were mostly running,
blocked or runnable in it, and a bar along its foot shows the mixture. Folded
stacks with waits are taken to be in nanoseconds if they weigh over ten million.

A name that does not fit loses its template arguments and parameters, then its
scopes, and only then its end. Control characters and bytes that are not UTF-8
are shown as *\\x*_NN_.

# IN A BROWSER

The page's address holds the view, so Back undoes a step and a link shares it.
A link that ends in *?s=*_TEXT_ opens with that search. Press *?* for all keys.

Boxes
	Click one to zoom in, and one of its callers to zoom out; or use the arrow
	keys, *Enter* and *Backspace*. The selected frame shows its whole name, which
	*c* copies, with its weights, object and lines. *Esc* starts over.

Search
	Press */* or *Ctrl-F*. Text that some name holds, whole or as it is shown,
	means just that. Other text is a JavaScript regular expression, as is text
	between slashes. The matched share counts each stack once, and includes frames
	that are too narrow to see. *Enter*, *n* and *N* step through the matches.

Time
	Drag across the strip, or click a thread, to see just that. The page shows
	the *--time* and *--tid* that give *pfold* the same sums. Matches of a search,
	or else the zoomed frame, light up when they ran. There is no strip if any
	sample lacks a time, as after *psym --merge*, nor in a comparison.

Functions
	The list has each function's share by itself and with what it calls.
	Functions of one name are one row, and inlined code has its own Self, as in
	the graph. Click a row for its callees and callers, merged over all the
	samples that are chosen.

States
	Click running, blocked or runnable in the legend to see only that time.

# OPTIONS

The options that all filters share, and the exit status, are in *perfpipe*(7).

These choose and shape stacks as in *pfold*(1): *-e*, *--event*, *--weight*, *-c*,
*--comm*, *--comms*, *--pid*, *--tid*, *-C*, *--cpu*, *--cgroup*, *--systemd-unit*,
*--container*, *--time*, *--focus*, *--ignore*, *--no-comm*, *--data* and
*--managed*.

*--title* _TEXT_
	The heading.

*--unit* _NAME_
	What the weights count, such as *samples* or *ns*. Folded stacks do not say,
	so their default is *units*.

*--reverse*
	Merge stacks from their leaves, which shows who calls each hot function.

*--icicle*
	Put the root at the top.

*--diff*
	Draw _AFTER_, coloured by how each frame's share of the total differs from
	its share of _BEFORE_: red if it grew and blue if it shrank, deepest at 20
	percentage points. A stack that is only in _BEFORE_ keeps its old share of
	the width, and the frames that vanished are violet and struck through. Names
	are lined up as for *pfold --diff*, and the list greys the changes that chance
	could explain.

	One input with two weights on each line, as difffolded.pl writes, is drawn
	in this way without the option.

*--absolute*
	Compare weights rather than shares, for runs that did the same work. The
	deepest colour is for a change of a fifth of all that _BEFORE_ weighs. A
	button on the page switches between the two.

# LIMITS

At most 6000 boxes are drawn at a time, and none narrower than half a
pixel. The file holds every stack, so zooming in shows the rest.

Time is cut into at most 512 buckets, and the 32 threads that ran longest have a
lane each; choose any other with *--tid*. Buckets are widened until the time axis
has at most 200,000 entries of about 5 bytes, and two more for each distinct
stack of each lane. With *--weight samples*, a wait counts where it starts.

# EXAMPLES

From a recording to a picture:

```
psym perf.data | pflame > cpu.svg
```

Start from the hottest functions, with their callers below:

```
pflame --reverse --icicle after.folded > callers.svg
```

See what a change did:

```
pflame --diff --absolute before.folded after.folded > change.svg
```

# SEE ALSO

*pfold*(1), *psym*(1), *perfpipe*(7)
