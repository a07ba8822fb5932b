// Weights, times and names in words, as wording.h and the tables have them.
'use strict';

const LEAST_CELLS = 3;
const NUMBER_FORMAT = new Intl.NumberFormat('en-US', {maximumFractionDigits: 6});

const withCommas = (number) => NUMBER_FORMAT.format(number);
const shareOf = (part, whole) => (whole > 0 ? (100 * part) / whole : 0);
const percent = (share) => `${fixed(share, 2)}%`;

// A tie goes to the even digit, as in the picture.
function fixed(value, decimals) {
  const isTie = (value * 2 ** (decimals + 1)) % 2 === 1;
  const even = 2 * Math.round((value * 10 ** decimals) / 2);
  return (isTie ? even / 10 ** decimals : value).toFixed(decimals);
}

// Each unit is a thousand times the one before.
function scaled(value, units, leastWithoutDecimals = 99.95) {
  let unit = 0;
  for (; value >= 999.5 && unit + 1 < units.length; unit++) value /= 1000;
  return `${fixed(value, unit > 0 && value < leastWithoutDecimals ? 1 : 0)} ${units[unit]}`;
}

// The result has the decimals that tell apart times that are `step` nanoseconds apart.
function moment(nanoseconds, step) {
  const decimals = Math.min(Math.max(Math.ceil(9 - Math.log10(step) - 1e-9), 0), 9);
  return `${(nanoseconds / 1e9).toFixed(decimals)} s`;
}

// A change is in percentage points: of share, or of the weight that there was in all.
function pointsOfChange({after, before}, {total, absolute}) {
  return shareOf(after, absolute ? total.before : total.after) - shareOf(before, total.before);
}

// Characters from U+3000 on are taken to fill two cells.
function startThatFits(name, cells) {
  let length = 0;
  for (const character of name) {
    cells -= character >= '\u3000' ? 2 : 1;
    if (cells < 0) break;
    length += character.length;
  }
  return name.slice(0, length);
}

// A name loses its arguments, then its scopes, then its end.
function fitted({name, brief}, cells) {
  const fits = (text) => startThatFits(text, cells).length === text.length;
  if (fits(name)) return name;
  if (cells < LEAST_CELLS) return '';
  let rest = brief;
  while (!fits(rest)) {
    const scope = rest.indexOf('::');
    if (scope < 0 || rest[scope + 2] === '<') return `${startThatFits(rest, cells - 1)}…`;
    rest = rest.slice(scope + 2);
  }
  return rest;
}

class Wording {
  constructor({settings, times}) {
    Object.assign(this, {settings, times});
  }

  number(weight) {
    const {unit} = this.settings;
    if (weight === 0) return '0';
    if (unit === 'nanoseconds') return scaled(weight, ['ns', 'µs', 'ms', 's']);
    if (unit === 'bytes') return scaled(weight, ['B', 'kB', 'MB', 'GB', 'TB', 'PB'], Infinity);
    const isLarge = unit === 'events' && weight >= 1e6;
    return isLarge ? scaled(weight, ['', 'k', 'M', 'G', 'T', 'P']) : withCommas(weight);
  }

  amount(weight) {
    return `${this.number(weight)} ${this.settings.noun}`.trimEnd();
  }

  // `part` is {after, before}.
  measures(part, weights) {
    const side = (name) =>
        `${this.amount(part[name])}, ${percent(shareOf(part[name], weights.total[name]))}`;
    if (!this.settings.compares || part.after + part.before === 0) return side('after');
    if (part.before === 0) return `${side('after')}; new`;
    if (part.after === 0) return `vanished; was ${side('before')}`;
    return `${side('after')}; was ${side('before')}; ${this.change(part, weights)}`;
  }

  // A table's column has no room for the unit's name.
  change(part, weights, isBrief = false) {
    if (weights.absolute) {
      const size = Math.abs(part.after - part.before);
      return `${part.before > part.after ? '-' : '+'}${
          isBrief ? this.number(size) : this.amount(size)}`;
    }
    const points = pointsOfChange(part, weights);
    return `${points <= -0.005 ? '-' : '+'}${fixed(Math.abs(points), 2)}${
        isBrief ? '' : ' points'}`;
  }

  isNoise({changes}, {absolute}) {
    return this.settings.knowsNoise && !changes.includes(absolute ? 'w' : 's');
  }

  // The result has a text such as "1.2 s blocked" for each state that the frame was in.
  states(tree, node) {
    const text = (weight, state) => weight > 0 && `${this.amount(weight)} ${STATES[state]}`;
    return present(tree.byState(node).map(text));
  }

  frame(tree, node) {
    const states = this.states(tree, node);
    const measures = this.measures(tree.total(node), tree.weights);
    return states.length < 2 ? measures : `${measures}; ${states.join(', ')}`;
  }

  span({first, end}) {
    const {times} = this;
    const step = Math.min(times.width, 1e6);  // wider buckets are whole milliseconds
    return [first, end].map((bucket) => moment(times.timeOf(bucket), step)).join(' to ');
  }
}
