// Zoom and search. The picture holds only the frames that are wide enough to see; the <metadata>
// elements hold all of them, in the form that data.h describes.
'use strict';

const svg = document.documentElement;
const size = JSON.parse(svg.dataset.sizes);
const colours = svg.dataset.colours.split(' ');
const icicle = svg.dataset.icicle === 'true';
const ROOT = 0;
const MATCH_COLOUR = '#f08ae4';

// ---- The profile

function list(name) {
  return Array.from(document.querySelectorAll(`metadata.${name}`), (e) => e.textContent).join('');
}

function runningSums(values) {
  const sums = new Float64Array(values.length + 1);
  values.forEach((value, at) => (sums[at + 1] = sums[at] + value));
  return sums;
}

// Frames are numbered parents first, so all that a frame calls lies between it and its `end`.
class Profile {
  constructor() {
    this.labels = list('labels').split('\n').slice(0, -1).map((line) => {
      const [colour, name, brief = name] = line.split('\t');
      return {name, brief, colour: colours[colour]};
    });
    const [after, before] =
        ['after', 'before'].map((name) => list(name).split(' ').slice(0, -1).map(Number));
    this.compares = before.length > 0;
    this.afterSums = runningSums(after);
    this.beforeSums = runningSums(before);
    const scale = this.afterSums.at(-1) / this.beforeSums.at(-1);
    this.edges = runningSums(after.map((weight, column) => weight || before[column] * scale));
    this.readStacks(list('stacks'));
  }

  readStacks(text) {
    let at = 0;
    const number = () => {
      for (let value = 0, shift = 0;; shift += 5) {
        const digit = text.charCodeAt(at++) - 63;
        value |= (digit & 31) << shift;
        if (digit < 32) return value;
      }
    };
    for (const field of ['label', 'depth', 'end', 'firstColumn', 'endColumn']) {
      this[field] = new Uint32Array(text.length);  // a frame takes a character at least
    }

    const open = [ROOT];
    let next = ROOT + 1;
    let column = 0;
    const closeDownTo = (count) => {
      while (open.length > count) {
        const node = open.pop();
        this.end[node] = next;
        this.endColumn[node] = column;
      }
    };
    for (; at < text.length; column++) {
      closeDownTo(number() + 1);
      for (let added = number(); added > 0; added--) {
        this.label[next] = number();
        this.depth[next] = open.length;
        this.firstColumn[next] = column;
        open.push(next++);
      }
    }
    closeDownTo(0);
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
  shareAfter(node) {
    return (100 * this.after(node)) / this.after(ROOT);
  }
  shareBefore(node) {
    return (100 * this.before(node)) / this.before(ROOT);
  }

  labelOf(node) {
    if (node !== ROOT) return this.labels[this.label[node]];
    return {name: 'all', brief: 'all', colour: colours.at(-1)};
  }

  callersOf(target) {
    const callers = [];
    for (let node = ROOT; node !== target;) {
      if (target < this.end[node])
        callers.push(node++);
      else
        node = this.end[node];
    }
    return callers;
  }

  widestUnder(top, leastWidth, most) {
    const nodes = [];
    for (let node = top; node < this.end[top];) {
      if (this.width(node) >= leastWidth)
        nodes.push(node++);
      else
        node = this.end[node];
    }
    if (nodes.length > most) nodes.sort((a, b) => this.width(b) - this.width(a) || a - b);
    return nodes.slice(0, most);
  }

  // The percentages of `top` that are in matching frames. One within another counts once.
  matchedShares(top, matches) {
    let after = 0;
    let before = 0;
    for (let node = top; node < this.end[top];) {
      if (!matches(node)) {
        node++;
        continue;
      }
      after += this.after(node);
      before += this.before(node);
      node = this.end[node];
    }
    return {after: (100 * after) / this.after(top) || 0, before: (100 * before) / this.before(top)};
  }
}

const profile = new Profile();

// ---- How a frame looks: as in svg.cpp, text.cpp and palette.cpp

const numberFormat = new Intl.NumberFormat('en-US', {maximumFractionDigits: 6});
const percent = (share) => `${share.toFixed(2)}%`;
const amount = (weight) => `${numberFormat.format(weight)} ${svg.dataset.unit}`;

function measures(node) {
  const [before, after] = [profile.shareBefore(node), profile.shareAfter(node)];
  if (profile.compares && after === 0) {
    return `vanished; was ${amount(profile.before(node))}, ${percent(before)}`;
  }
  const now = `${amount(profile.after(node))}, ${percent(after)}`;
  if (!profile.compares) return now;
  if (before === 0) return `${now}; new`;
  const points = after - before;
  return `${now}; was ${percent(before)}, ${points <= -0.005 ? '-' : '+'}${
      Math.abs(points).toFixed(2)}`;
}

function colourOf(node) {
  if (!profile.compares) return profile.labelOf(node).colour;
  if (profile.after(node) === 0) return colours.at(-1);
  const steps = colours.length / 2 - 1;
  const points = profile.shareAfter(node) - profile.shareBefore(node);
  const strength = Math.sqrt(Math.min(Math.abs(points) / 20, 1));
  return colours[steps + Math.sign(points) * Math.round(strength * steps)];
}

function startThatFits(name, cells) {
  let length = 0;
  for (const character of name) {
    cells -= character >= '\u3000' ? 2 : 1;
    if (cells < 0) break;
    length += character.length;
  }
  return name.slice(0, length);
}

function fitted({name, brief}, pixels) {
  const cells = Math.floor(pixels / size.cell);
  const fits = (text) => startThatFits(text, cells).length === text.length;
  if (fits(name)) return name;
  if (cells < 3) return '';
  let rest = brief;
  while (!fits(rest)) {
    const scope = rest.indexOf('::');
    if (scope < 0 || rest[scope + 2] === '<') return `${startThatFits(rest, cells - 1)}…`;
    rest = rest.slice(scope + 2);
  }
  return rest;
}

// ---- The page

function set(element, attributes) {
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function add(parent, tag, attributes = {}, namespace = parent.namespaceURI) {
  return parent.appendChild(set(document.createElementNS(namespace, tag), attributes));
}

const [frames, header, legend] = ['frames', 'header', 'legend'].map((id) => svg.getElementById(id));
const drawnWidth = svg.width.baseVal.value;

const controlsBox = add(header, 'foreignObject', {y: 9, height: 30});
const controls = add(controlsBox, 'div', {class: 'controls'}, 'http://www.w3.org/1999/xhtml');
const matched = add(controls, 'span', {id: 'matched'});
const unzoom = add(controls, 'button', {id: 'unzoom'});
unzoom.textContent = 'Reset zoom';
const searchBox = add(controls, 'input', {
  id: 'search',
  type: 'search',
  placeholder: 'Search (regular expression)',
  spellcheck: false,
});

const footer = add(svg, 'g');
add(footer, 'rect', {class: 'paper', y: 4, width: '100%', height: size.footer});
const details = add(footer, 'text', {id: 'details', x: size.margin, y: 21});

const view = {
  zoomed: ROOT,
  matches: null,  // says whether a node matches the search
  width: drawnWidth,
  height: svg.height.baseVal.value,
  shown: new Map(Array.from(frames.children, (group) => [Number(group.dataset.node), group])),
};
// The picture's own elements are kept when they go out of view: their weights are not rounded.
const pictured = new Map(view.shown);

function newGroup(node) {
  const group = add(frames, 'g', {'data-node': node});
  group.classList.toggle('vanished', profile.compares && profile.after(node) === 0);
  add(group, 'title').textContent = `${profile.labelOf(node).name} (${measures(node)})`;
  const y = profile.depth[node] * (icicle ? size.row : -size.row);
  add(group, 'rect', {y, height: size.row - 1, rx: 2});
  return group;
}

function place(node, group, x, width) {
  const rect = set(group.children[1], {x, width: width - Math.min(width / 4, 1)});
  const label = fitted(profile.labelOf(node), width - 2 * size.padding);
  if (label === '') return group.children[2]?.remove();
  const text = group.children[2] ?? add(group, 'text', {y: rect.y.baseVal.value + size.row - 6});
  set(text, {x: x + size.padding}).textContent = label;
}

function draw() {
  view.width = svg.getBoundingClientRect().width || drawnWidth;
  const span = view.width - 2 * size.margin;
  const scale = span / profile.width(view.zoomed);
  const callers = profile.callersOf(view.zoomed);
  const nodes = profile.widestUnder(view.zoomed, size.leastWidth / scale, size.mostFrames);

  const old = view.shown;
  view.shown = new Map();
  let rows = 0;
  for (const node of [...callers, ...nodes]) {
    const group = old.get(node) ?? pictured.get(node) ?? newGroup(node);
    if (!group.isConnected) frames.append(group);
    old.delete(node);
    view.shown.set(node, group);
    rows = Math.max(rows, profile.depth[node] + 1);

    const isCaller = node < view.zoomed;
    const left = isCaller ? 0 : (profile.left(node) - profile.left(view.zoomed)) * scale;
    group.classList.toggle('caller', isCaller);
    place(node, group, size.margin + left, isCaller ? span : profile.width(node) * scale);
  }
  for (const group of old.values()) group.remove();

  unzoom.hidden = view.zoomed === ROOT;
  set(legend, {transform: `translate(${view.width - drawnWidth} 0)`});
  set(controlsBox, {x: view.width / 3, width: (view.width * 2) / 3 - size.margin});
  growTo(size.header + rows * size.row + size.footer);
  paint();
}

// The page never shrinks, so that the frame just clicked stays under the pointer.
function growTo(height) {
  const growth = height - view.height;
  if (growth > 0) {
    view.height = height;
    set(svg, {height});
    if (!icicle) {
      set(frames, {transform: `translate(0 ${height - size.footer - size.row})`});
      scrollBy(0, growth);
    }
  }
  pinBars();
}

function pinBars() {
  const bottom = Math.min(view.height, scrollY + innerHeight);
  set(header, {transform: `translate(0 ${scrollY})`});
  set(footer, {transform: `translate(0 ${bottom - size.footer})`});
}

function paint() {
  for (const [node, group] of view.shown) {
    set(group.children[1], {fill: view.matches?.(node) ? MATCH_COLOUR : colourOf(node)});
  }
  matched.textContent = view.matches ? describeMatches() : '';
}

function describeMatches() {
  const whole = profile.matchedShares(ROOT, view.matches);
  let text = `Matched: ${percent(whole.after)}`;
  if (profile.compares) text += `, was ${percent(whole.before)}`;
  if (view.zoomed === ROOT) return text;
  return `${text} (${
      percent(profile.matchedShares(view.zoomed, view.matches).after)} of this view)`;
}

function zoom(node) {
  view.zoomed = node;
  draw();
}

// Names are full of brackets and stars, so text also matches just as it was typed.
function search(text) {
  searchBox.value = text;
  let pattern = null;
  try {
    pattern = new RegExp(text);
  } catch {
    // It is no regular expression, or not one yet.
  }
  const hits = profile.labels.map(({name}) => name.includes(text) || pattern?.test(name));
  view.matches = text === '' ? null : (node) => node !== ROOT && hits[profile.label[node]];
  paint();
}

function describe(group) {
  if (!group) {
    details.textContent = 'Click a frame to zoom. Press / to search, and Esc to start over.';
    return;
  }
  const label = profile.labelOf(Number(group.dataset.node));
  const figures = group.firstChild.textContent.slice(label.name.length);
  const room = view.width - 2 * size.margin - figures.length * size.cell;
  details.textContent = fitted(label, room) + figures;
}

const groupAt = (event) => event.target.closest('[data-node]');
frames.addEventListener('click', (event) => zoom(Number(groupAt(event).dataset.node)));
frames.addEventListener('mouseover', (event) => describe(groupAt(event)));
frames.addEventListener('mouseout', () => describe(null));
unzoom.addEventListener('click', () => zoom(ROOT));
searchBox.addEventListener('input', () => search(searchBox.value));
addEventListener('scroll', pinBars);
addEventListener('resize', draw);
addEventListener('keydown', (event) => {
  const isFind = event.key === 'F3' || (event.key === 'f' && (event.ctrlKey || event.metaKey));
  if (isFind || (event.key === '/' && event.target !== searchBox)) {
    event.preventDefault();
    searchBox.focus();
    searchBox.select();
  } else if (event.key === 'Escape') {
    searchBox.blur();
    search('');
    zoom(ROOT);
  }
});

svg.removeAttribute('viewBox');
set(svg, {width: '100%', style: 'min-width: 720px; background: #fffdfa'});
draw();
describe(null);
search(new URLSearchParams(location.search).get('s') ?? '');
if (!icicle) scrollTo(0, view.height);
