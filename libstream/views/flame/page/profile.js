// The whole profile, read from the lists that data.h describes.
'use strict';

const STATES = ['running', 'blocked', 'runnable'];

class NumberReader {
  constructor(text) {
    Object.assign(this, {text, at: 0});
  }

  get isAtEnd() {
    return this.at >= this.text.length;
  }

  next() {
    for (let value = 0, scale = 1;; scale *= 32) {
      const digit = this.text.charCodeAt(this.at++) - 63;
      value += (digit & 31) * scale;
      if (!(digit >= 32)) return value;
    }
  }
}

const rowsOf = (text) => text.split('\n').slice(0, -1).map((line) => line.split('\t'));
const weightsIn = (text) => Float64Array.from(text.split(' ').slice(0, -1), Number);
const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

function readLabels(text) {
  const labels = rowsOf(text).map(([colour, kind, changes, name, brief, ...rest], id) => {
    const places = [];
    for (let at = 0; at < rest.length; at += 2) places.push({object: rest[at], line: rest[at + 1]});
    // A thread is often named for the function that it runs.
    const key = kind === 'thread' ? `${name} (thread)` : name;
    return {id, key, colour: Number(colour), kind, changes, name, brief: brief || name, places};
  });
  // Labels of one name are one function, for which one that is not inlined stands if it can.
  const functions = new Map();
  for (const label of labels) {
    if ((functions.get(label.key)?.kind ?? 'inlined') === 'inlined') {
      functions.set(label.key, label);
    }
  }
  for (const label of labels) label.function = functions.get(label.key);
  return {labels, functions};
}

function* readColumns(text, reversed) {
  const numbers = new NumberReader(text);
  for (let source = 0; !numbers.isAtEnd; source++) {
    const shared = numbers.next();
    const added = [];
    for (let count = numbers.next(); count > 0; count--) added.push(numbers.next());
    yield {source, shared, added, leafDepth: reversed ? 1 : shared + added.length};
  }
}

// What each column of the profile weighs, in the samples that have been chosen.
class Weights {
  constructor(profile, after, before, absolute) {
    Object.assign(this, {profile, after, before, absolute});
    this.total = {after: sumOf(after), before: sumOf(before)};
    this.states = profile.settings.waits ? STATES : [];
    this.scale = absolute ? 1 : this.total.after / this.total.before || 1;
  }

  // A stack that vanished keeps its old width.
  width(column) {
    return this.after[column] || (this.before[column] && this.before[column] * this.scale);
  }

  in(state, column) {
    return this.profile.stateOf(column) === state ? this.after[column] : 0;
  }
}

class Profile {
  // `list` gives the text of the list of that name.
  constructor(settings, list) {
    const {reversed} = settings;
    const {labels, functions} = readLabels(list('labels'));
    Object.assign(this, {settings, labels, functions, placeText: list('places')});
    this.after = weightsIn(list('after'));
    this.before = settings.compares ? weightsIn(list('before')) : this.after.map(() => 0);

    const stacks = list('stacks');
    const root =
        {name: 'all', brief: 'all', kind: 'root', colour: settings.palette.root, places: []};
    // A frame takes a character at least.
    this.tree = new Tree({
      labels,
      root,
      reversed,
      mostFrames: stacks.length,
      columns: readColumns(stacks, reversed)
    });
    this.leaves = this.findLeaves();
    this.times = settings.time && new Times(settings.time, list('threads'), list('runs'));
  }

  // The result has, for each column, the label of the frame that was running.
  findLeaves() {
    const {tree} = this;
    const leaves = tree.tips.map((tip) => tree.labelOf(tip));
    for (let node = ROOT + 1; tree.reversed && node < tree.size; node = tree.end[node]) {
      leaves.fill(tree.labelOf(node), tree.firstColumn[node], tree.endColumn[node]);
    }
    return leaves;
  }

  stateOf(column) {
    const {name} = this.leaves[column];
    return name === '[blocked]' ? 'blocked' : name === '[runnable]' ? 'runnable' : 'running';
  }

  // Each of `span`, `lane` and `state` may be null, for all.
  choose({span, lane, state, absolute}) {
    const after = span || lane ? this.times.weights(this.after.length, span, lane) : this.after;
    const only = (weights) =>
        state ? weights.map((weight, at) => (this.stateOf(at) === state ? weight : 0)) : weights;
    return new Weights(this, only(after), only(this.before), absolute);
  }

  // The result says for each column whether any of its labels passes the test.
  columnsWith(test) {
    const {tree} = this;
    const passes = this.labels.map(test);
    const isWithin = new Uint8Array(tree.size);
    for (let node = ROOT + 1; node < tree.size; node++) {
      isWithin[node] = isWithin[tree.parent[node]] || passes[tree.label[node]];
    }
    return Uint8Array.from(tree.tips, (tip) => isWithin[tip]);
  }

  // This maps each function to its self and total weights. Recursion counts once.
  functionWeights(weights) {
    const tree = this.tree.weigh(weights);
    const rows = new Map();
    for (const label of this.functions.values()) {
      rows.set(label, {label, self: {after: 0, before: 0}, total: {after: 0, before: 0}, end: 0});
    }
    for (let node = ROOT + 1; node < tree.size; node++) {
      const row = rows.get(tree.labelOf(node).function);
      if (node < row.end) continue;
      row.end = tree.end[node];
      row.total.after += tree.after(node);
      row.total.before += tree.before(node);
    }
    this.leaves.forEach((leaf, column) => {
      const {self} = rows.get(leaf.function);
      self.after += weights.after[column];
      self.before += weights.before[column];
    });
    return rows;
  }

  // The two trees have the function as their root. Callees start from its outermost frame in each
  // stack and callers from its innermost, so that both show recursion and count a stack once.
  calleesAndCallers(root) {
    const {tree, labels} = this;
    const [callees, callers] = [[], []];
    this.columnsWith((label) => label.function === root).forEach((holds, source) => {
      if (!holds) return;
      const stack =
          tree.pathTo(tree.tips[source]).slice(1).map((at) => tree.labelOf(at).function.id);
      if (tree.reversed) stack.reverse();
      const inward = stack.slice(stack.indexOf(root.id) + 1);
      const outward = stack.slice(0, stack.lastIndexOf(root.id)).reverse();
      callees.push({source, frames: inward, leafDepth: inward.length});
      callers.push({source, frames: outward, leafDepth: -1});
    });
    return [
      Tree.merging(callees, {labels, root, reversed: false}),
      Tree.merging(callers, {labels, root, reversed: true}),
    ];
  }

  // This calls visit(column, nodes, places) for each column, with its frames and their places.
  forEachPlacedStack(visit) {
    const {tree} = this;
    const numbers = new NumberReader(this.placeText);
    const places = [];
    tree.tips.forEach((tip, column) => {
      const nodes = tree.pathTo(tip).slice(1);
      places.length = numbers.isAtEnd ? 0 : numbers.next();
      for (const node of nodes.slice(places.length)) {
        const known = tree.labelOf(node).places;
        places.push(known[known.length > 1 ? numbers.next() : 0]);
      }
      visit(column, nodes, places);
    });
  }

  // This maps the objects and lines of a frame to their weights. A frame of a merged tree stands
  // for its function in the stacks that it covers.
  placesOf(tree, node) {
    const label = tree.labelOf(node);
    const isMerged = tree !== this.tree;
    const labels = isMerged ? this.labels.filter((other) => other.function === label) : [label];
    const known = labels.flatMap((other) => other.places);
    if (known.length < 2) return new Map(known.map((place) => [place, tree.after(node)]));

    const covered = new Set(tree.sources.slice(tree.firstColumn[node], tree.endColumn[node]));
    const isWanted = (at) => (isMerged ? this.tree.labelOf(at).function === label : at === node);
    const sums = new Map();
    this.forEachPlacedStack((column, nodes, places) => {
      const weight = tree.weights.after[column];
      if (weight === 0 || !covered.has(column)) return;
      const place = places[nodes.findLastIndex(isWanted)];
      sums.set(place, (sums.get(place) ?? 0) + weight);
    });
    return sums;
  }
}
