// The colour of a box, from those that palette.h has numbered.
'use strict';

const POINTS_FOR_FULL_COLOUR = 20;

class Palette {
  constructor({palette, compares, waits}) {
    Object.assign(this, {...palette, compares, waits});
  }

  of(tree, node) {
    if (this.compares) return this.ofChange(tree.total(node), tree.weights);
    const parts = tree.byState(node);
    const state = this.waits ? parts.indexOf(Math.max(...parts)) : 0;
    return this.colours[state * this.shades + tree.labelOf(node).colour];
  }

  ofChange(part, weights) {
    if (part.after === 0) return this.colours.at(-1);
    const steps = this.colours.length / 2 - 1;
    const points = pointsOfChange(part, weights);
    const strength = Math.sqrt(Math.min(Math.abs(points) / POINTS_FOR_FULL_COLOUR, 1));
    return this.colours[steps + Math.sign(points) * Math.round(strength * steps)];
  }

  inkOf(state) {
    return this.states[state].ink;
  }

  areaOf(state) {
    return this.states[state].area;
  }
}
