pflame(1)

# NAME

pflame - draw folded stacks as a flame graph

# SYNOPSIS

*pflame* [_OPTION_...] [_FILE_...]++
*pflame* [_OPTION_...] *--diff* _BEFORE_ _AFTER_

# DESCRIPTION

*pflame* reads folded stacks, as *pfold*(1) does, and writes one SVG file that
needs no network. Each box is a function, on top of its caller, and as wide as
its share of the weight. Boxes are in order of name: left to right is not time.

User code is orange, kernel code blue, inlined code teal, JIT code green and code
without a name grey. A name has the same shade in every graph. Kinds come from
the marks of *pfold --annotate*; without those, the kernel is still told by its
entry points, and some JIT code by its names.

A name that does not fit loses its template arguments and parameters, then its
scopes, and only then its end. Control characters and bytes that are not UTF-8
are shown as *\\x*_NN_.

# IN A BROWSER

Point at a box for its whole name, weight and share. Click it to zoom in, and
click one of its callers to zoom out. *Esc* starts over.

Press */* or *Ctrl-F* to search, for plain text or a JavaScript regular
expression. The matched share counts each stack once, and includes frames that
are too narrow to see. A link that ends in *?s=*_TEXT_ opens with that search.

# OPTIONS

The options that all filters share, and the exit status, are in *perfpipe*(7).

*--title* _TEXT_
	The heading.

*--unit* _NAME_
	What the weights count, such as *samples* or *ns*. Folded stacks do not say,
	so the default is *units*.

*--reverse*
	Merge stacks from their leaves, which shows who calls each hot function.

*--icicle*
	Put the root at the top.

*--diff*
	Draw _AFTER_, coloured by how each frame's share of the total differs from
	its share of _BEFORE_: red if it grew and blue if it shrank, deepest at 20
	percentage points. A stack that is only in _BEFORE_ keeps its old share of
	the width, and the frames that vanished are violet and struck through.

# LIMITS

At most 6000 boxes are drawn at a time, and none narrower than half a
pixel. The file holds every stack, so zooming in shows the rest.

# EXAMPLES

From a recording to a picture:

```
psym --merge perf.data | pfold --annotate --weight samples |
	pflame --title app --unit samples > cpu.svg
```

Start from the hottest functions, with their callers below:

```
pflame --reverse --icicle after.folded > callers.svg
```

See what a change did:

```
pflame --diff before.folded after.folded > change.svg
```

# SEE ALSO

*pfold*(1), *psym*(1), *perfpipe*(7)
