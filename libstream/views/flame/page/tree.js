// A call tree, kept as layout.h keeps it: stacks stand side by side as columns, and a frame is a
// run of neighbours with a common prefix. New weights then take one pass over the columns.
'use strict';

const ROOT = 0;

function runningSums(count, valueAt) {
  const sums = new Float64Array(count + 1);
  for (let at = 0; at < count; at++) sums[at + 1] = sums[at] + valueAt(at);
  return sums;
}

function commonDepth(a, b) {
  let depth = 0;
  while (depth < a.length && a[depth] === b[depth]) depth++;
  return depth;
}

// Frames are numbered parents first, so all that lies beyond a frame is between it and its `end`.
class Tree {
  // Each column is {source, shared, added, leafDepth}: its number in the profile, how many frames
  // it has in common with the one before, the labels of the rest, and the depth of the frame that
  // was running. In a tree that is `reversed`, a frame's children are its callers.
  constructor({labels, root, reversed, mostFrames, columns}) {
    Object.assign(this, {labels, root, reversed, sources: [], tips: [], leafDepths: []});
    for (const field of ['label', 'depth', 'parent', 'end', 'firstColumn', 'endColumn']) {
      this[field] = new Uint32Array(mostFrames + 1);
    }
    const open = [ROOT];
    let next = ROOT + 1;
    const closeDownTo = (count) => {
      while (open.length > count) {
        const node = open.pop();
        this.end[node] = next;
        this.endColumn[node] = this.tips.length;
      }
    };
    for (const {source, shared, added, leafDepth} of columns) {
      closeDownTo(shared + 1);
      for (const label of added) {
        this.label[next] = label;
        this.depth[next] = open.length;
        this.parent[next] = open.at(-1);
        this.firstColumn[next] = this.tips.length;
        open.push(next++);
      }
      this.sources.push(source);
      this.tips.push(open.at(-1));
      this.leafDepths.push(leafDepth);
    }
    closeDownTo(0);
    this.size = next;
  }

  // Each path is {source, frames, leafDepth}. They may come in any order.
  static merging(paths, options) {
    paths.sort(({frames: a}, {frames: b}) => {
      const at = commonDepth(a, b);
      return at === a.length || at === b.length ? b.length - a.length : a[at] - b[at];
    });
    let mostFrames = 0;
    const columns = paths.map(({source, frames, leafDepth}, at) => {
      const shared = commonDepth(frames, paths[at - 1]?.frames ?? []);
      mostFrames += frames.length - shared;
      return {source, shared, added: frames.slice(shared), leafDepth};
    });
    return new Tree({...options, mostFrames, columns});
  }

  weigh(weights) {
    if (weights === this.weights) return this;
    const sumsOf = (weightOf) =>
        runningSums(this.sources.length, (at) => weightOf(this.sources[at]));
    this.weights = weights;
    this.afterSums = sumsOf((source) => weights.after[source]);
    this.beforeSums = sumsOf((source) => weights.before[source]);
    this.edges = sumsOf((source) => weights.width(source));
    this.stateSums = weights.states.map((state) => sumsOf((source) => weights.in(state, source)));
    return this;
  }

  within(sums, node) {
    return sums[this.endColumn[node]] - sums[this.firstColumn[node]];
  }
  after(node) {
    return this.within(this.afterSums, node);
  }
  before(node) {
    return this.within(this.beforeSums, node);
  }
  width(node) {
    return this.within(this.edges, node);
  }
  left(node) {
    return this.edges[this.firstColumn[node]];
  }
  total(node) {
    return {after: this.after(node), before: this.before(node)};
  }
  byState(node) {
    return this.stateSums.map((sums) => this.within(sums, node));
  }

  // This adds up the frame's columns that pass the test.
  sumWhere(node, test) {
    const sum = {after: 0, before: 0};
    for (let column = this.firstColumn[node]; column < this.endColumn[node]; column++) {
      const source = this.sources[column];
      if (!test(source, column)) continue;
      sum.after += this.weights.after[source];
      sum.before += this.weights.before[source];
    }
    return sum;
  }

  self(node) {
    return this.sumWhere(node, (_, column) => this.leafDepths[column] === this.depth[node]);
  }

  labelOf(node) {
    return node === ROOT ? this.root : this.labels[this.label[node]];
  }

  holds(outer, node) {
    return outer <= node && node < this.end[outer];
  }

  // The path starts at the root, and ends in the frame itself.
  pathTo(node) {
    const path = [node];
    while (node !== ROOT) path.push(node = this.parent[node]);
    return path.reverse();
  }

  widestUnder(top, leastWidth, most) {
    const nodes = [];
    for (let node = top; node < this.end[top];) {
      if (this.width(node) > 0 && this.width(node) >= leastWidth)
        nodes.push(node++);
      else
        node = this.end[node];
    }
    if (nodes.length <= most) return nodes;
    nodes.sort((a, b) => this.width(b) - this.width(a) || a - b);
    return nodes.slice(0, most).sort((a, b) => a - b);
  }

  // A key stands for the names on a frame's path, so that a link still leads there after the graph
  // has been made again from a new recording.
  keyOf(node) {
    if (!this.hashes) {
      this.hashes = new Uint32Array(this.size).fill(Number(this.reversed));
      for (let at = ROOT + 1; at < this.size; at++) {
        const {name, kind} = this.labelOf(at);
        this.labelOf(at).hash ??= hashOf(kind + name);
        this.hashes[at] = mixed(this.hashes[this.parent[at]], this.labelOf(at).hash);
      }
    }
    return `${this.depth[node]}-${this.hashes[node].toString(36)}`;
  }

  withKey(key) {
    const depth = parseInt(key);
    for (let node = ROOT + 1; node < this.size; node++) {
      if (this.depth[node] === depth && this.keyOf(node) === key) return node;
    }
    return null;
  }
}

function mixed(hash, word) {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashOf(text) {
  let hash = 1;
  for (let at = 0; at < text.length; at++) hash = mixed(hash, text.charCodeAt(at));
  return hash;
}
