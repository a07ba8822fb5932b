// When each stack ran, and on which thread, as timeline.h cuts it into buckets and lanes.
'use strict';

class Times {
  constructor({offset, width, buckets, grain}, threadText, runText) {
    Object.assign(this, {offset, width, buckets, runs: []});
    this.lanes = rowsOf(threadText).map(([tid, name], id) => ({id, tid, name}));
    const numbers = new NumberReader(runText);
    for (let column = 0; !numbers.isAtEnd; column++) {
      for (let count = numbers.next(); count > 0; count--) {
        const [lane, first] = [numbers.next(), numbers.next()];
        const end = first + numbers.next();
        this.runs.push({column, lane, first, end, weight: numbers.next() * grain});
      }
    }
  }

  // A span is {first, end} in buckets. The result is by column.
  weights(columnCount, span, lane) {
    const {first, end} = span ?? {first: 0, end: this.buckets};
    const weights = new Float64Array(columnCount);
    for (const run of this.runs) {
      if (lane && run.lane !== lane.id) continue;
      const overlap = Math.min(run.end, end) - Math.max(run.first, first);
      if (overlap > 0) weights[run.column] += overlap * run.weight;
    }
    return weights;
  }

  // The result has each bucket's weight of the columns that pass the test: first for all threads,
  // then for each lane.
  series(test) {
    const all = [null, ...this.lanes].map(() => new Float64Array(this.buckets + 1));
    for (const {column, lane, first, end, weight} of this.runs) {
      if (!test(column)) continue;
      for (const steps of [all[0], all[lane + 1]]) {
        steps[first] += weight;
        steps[end] -= weight;
      }
    }
    return all.map((steps) => runningSums(this.buckets, (at) => steps[at]).subarray(1));
  }

  // These two count nanoseconds from the recording's first sample.
  timeOf(bucket) {
    return this.offset + bucket * this.width;
  }
  bucketAt(time) {
    return (time - this.offset) / this.width;
  }

  // The text is "START,STOP" in seconds from the first sample.
  textOf({first, end}) {
    return [first, end].map((bucket) => this.timeOf(bucket) / 1e9).join(',');
  }

  // A link's times need not be the edges of buckets, nor a whole one apart.
  spanIn(text) {
    const [start, stop] = text.split(',').map((seconds) => this.bucketAt(seconds * 1e9));
    if (!(start < stop && stop > 0 && start < this.buckets)) return null;
    const first = Math.max(0, Math.min(Math.round(start), this.buckets - 1));
    return {first, end: Math.max(first + 1, Math.min(Math.round(stop), this.buckets))};
  }

  // These options make pfold choose the same samples. Its spans include their last nanosecond.
  optionsFor(span, lane) {
    const seconds = (time) => `+${(time / 1e9).toFixed(9).replace(/\.?0+$/, '')}`;
    const [start, stop] = span ? [this.timeOf(span.first), this.timeOf(span.end) - 1] : [];
    // Threads may be a little out of order, so that a sample comes before the first.
    const time = span && stop >= 0 && `--time ${start < 0 ? '' : seconds(start)},${seconds(stop)}`;
    return [time, lane?.tid && `--tid ${lane.tid}`].filter(Boolean).join(' ');
  }
}
