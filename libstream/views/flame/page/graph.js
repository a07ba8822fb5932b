// The boxes, in a pane that scrolls. It shows one tree, or a function's callees and callers on the
// two sides of it.
'use strict';

const MATCH_COLOUR = '#f08ae4';
const ROWS_SHOWN_BEYOND_ZOOM = 8;

class Graph {
  constructor(page) {
    Object.assign(this, {page, size: page.settings.sizes, boxes: [], rootY: 0, anchor: 0});
    this.frames = svg('g', {id: 'frames'});
    this.outline = svg('rect', {id: 'outline', height: this.size.row - 1, rx: 2});
    this.drawing = svg('g', {}, this.frames, this.outline);
    this.canvas = svg('svg', {}, this.drawing);
    this.empty = html('p', {id: 'empty'}, 'There are no such samples.');
    const label = 'Flame graph. The arrow keys select a frame.';
    this.element =
        html('div', {id: 'graph', tabindex: 0, 'aria-label': label}, this.empty, this.canvas);

    // When a box is removed from under the pointer, the event goes to the group of all boxes.
    const onBox = (type, act) => this.frames.addEventListener(type, ({target}) => {
      const group = target.closest('[data-box]');
      if (group) act(this.boxes[group.dataset.box]);
    });
    onBox('click', (box) => page.zoom(box));
    onBox('mouseover', (box) => page.describeFrame(box));
    this.frames.addEventListener('mouseleave', () => page.describe(''));
    this.element.addEventListener('scroll', () => this.noteScrolling());
    new ResizeObserver(() => this.followPane()).observe(this.element);
  }

  // The result is -1 for a tree that grows upward from its root, and 1 for one that hangs from it.
  direction(tree) {
    return (this.page.settings.icicle ? 1 : -1) * (tree === this.scene.trees[0] ? 1 : -1);
  }

  show(scene, previous) {
    this.scene = scene;
    if (scene.keepsGraph) return this.paint();
    const hasNewTrees = scene.trees !== previous?.trees;
    const hasNewZoom = scene.view.zoom !== previous?.view.zoom;
    this.noteScrolling();
    this.draw();
    if (hasNewTrees || (hasNewZoom && scene.zoomed.node === ROOT)) this.scrollToRoot();
    if (hasNewTrees || hasNewZoom) this.reveal(scene.zoomed, ROWS_SHOWN_BEYOND_ZOOM);
  }

  followPane() {
    const {clientWidth, clientHeight} = this.element;
    if (clientWidth !== this.paneWidth)
      this.draw();
    else if (clientHeight !== this.paneHeight)
      this.fitCanvas();
  }

  draw() {
    this.paneWidth = this.element.clientWidth;
    this.span = Math.max(this.paneWidth - 2 * this.size.margin, 1);
    this.boxes = this.scene.trees.flatMap((tree) => this.boxesOf(tree));
    const groups = document.createDocumentFragment();
    this.boxes.forEach((box, at) => groups.append(box.group = this.groupFor(box, at)));
    this.frames.replaceChildren(groups);
    this.empty.hidden = this.boxes.length > 0;
    this.fitCanvas();
    this.paint();
    this.select(this.selected);
  }

  boxesOf(tree) {
    const {size, span} = this;
    const top = this.scene.topOf(tree);
    if (tree.width(top) === 0) return [];
    const scale = span / tree.width(top);
    const parents = tree.pathTo(top).slice(0, -1);
    const nodes = parents.concat(tree.widestUnder(top, size.leastWidth / scale, size.mostFrames));
    // Two trees share their root.
    return nodes.slice(tree === this.scene.trees[0] ? 0 : 1).map((node) => {
      const isParent = node < top;
      const x = size.margin + (isParent ? 0 : (tree.left(node) - tree.left(top)) * scale);
      const y = tree.depth[node] * size.row * this.direction(tree);
      return {tree, node, isParent, x, y, width: isParent ? span : tree.width(node) * scale};
    });
  }

  groupFor({tree, node, isParent, x, y, width}, at) {
    const {size, page: {wording, palette}} = this;
    const label = tree.labelOf(node);
    const inked = width - Math.min(width / 4, 1);
    const text = fitted(label, Math.floor((width - 2 * size.padding) / size.cell));
    const group =
        svg('g', {'data-node': node, 'data-box': at},
            svg('title', {}, `${label.name} (${wording.frame(tree, node)})`),
            svg('rect', {x, y, width: inked, height: size.row - 1, rx: 2}),
            text && svg('text', {x: x + size.padding, y: y + size.row - 6}, text));
    if (isParent) group.classList.add('caller');
    if (tree.after(node) === 0) group.classList.add('vanished');

    // A box has the colour of its main state, so a bar along its foot shows a mixture.
    const parts = tree.byState(node).map((weight) => (inked * weight) / tree.after(node));
    if (parts.filter((part) => part >= 1).length < 2) return group;
    parts.forEach((part, state) => {
      const left = x + sumOf(parts.slice(0, state));
      const fill = palette.inkOf(state);
      group.append(svg('path', {d: `M${left} ${y + size.row - 3}h${part}v2H${left}z`, fill}));
    });
    return group;
  }

  paint() {
    const found = this.scene.search?.found;
    for (const {tree, node, group} of this.boxes) {
      const isMatch = found?.has(tree.labelOf(node));
      set(group.children[1], {fill: isMatch ? MATCH_COLOUR : this.page.palette.of(tree, node)});
    }
  }

  // While the pointer is on a row of the list, that function's boxes stand out.
  emphasise(label) {
    this.frames.classList.toggle('emphasising', label !== null);
    for (const {tree, node, group} of this.boxes) {
      group.classList.toggle('emphasised', tree.labelOf(node).function === label);
    }
  }

  boxOf(frame) {
    return this.boxes.find((box) => isSameFrame(box, frame));
  }

  select(frame) {
    this.selected = frame;
    const box = this.boxOf(frame);
    set(this.outline, box ? {x: box.x, y: box.y, width: Math.max(box.width - 1, 1)} : {width: 0});
  }

  // This is the box next to a frame's on the screen: in its row, or the widest that touches it.
  neighbour(frame, dx, dy) {
    const from = this.boxOf(frame);
    const row = this.boxes.filter((box) => box.y === from.y + dy * this.size.row);
    if (dx !== 0) return row[row.indexOf(from) + dx];
    if (from.node !== ROOT && dy !== this.direction(from.tree)) {
      return row.find((box) => box.tree !== from.tree || box.node === from.tree.parent[from.node]);
    }
    const children = row.filter((box) => box.tree.parent[box.node] === from.node);
    return children.sort((a, b) => b.width - a.width)[0];
  }

  // ---- Scrolling. The root keeps its distance from the pane's edge, however tall either becomes.

  // This is how far down the pane the root belongs.
  get rootPlace() {
    if (this.scene.trees.length > 1) return 0.5;
    return this.page.settings.icicle ? 0 : 1;
  }

  fitCanvas() {
    const gap = this.size.row / 3;
    const top = this.boxes.reduce((least, {y}) => Math.min(least, y), 0) - gap;
    const bottom = this.boxes.reduce((most, {y}) => Math.max(most, y), 0) + this.size.row + gap;
    this.paneHeight = this.element.clientHeight;
    const height = Math.max(bottom - top, this.paneHeight - 1);
    this.rootY = Math.round((height - (bottom - top)) * this.rootPlace - top);
    set(this.canvas, {width: this.paneWidth, height});
    set(this.drawing, {transform: `translate(0 ${this.rootY})`});
    this.element.scrollTop = this.rootY - this.anchor - this.paneHeight * this.rootPlace;
  }

  // Scrolling that a change of size forced is not the user's.
  noteScrolling() {
    if (this.element.clientHeight !== this.paneHeight) return;
    this.anchor = this.rootY - this.element.scrollTop - this.paneHeight * this.rootPlace;
  }

  scrollToRoot() {
    this.element.scrollTop =
        this.rootY + (2 * this.size.row - this.paneHeight) * this.rootPlace - this.size.row / 2;
    this.noteScrolling();
  }

  // This scrolls as little as shows the frame and, if there is room, some rows beyond it.
  reveal(frame, rowsBeyond = 1) {
    const box = this.boxOf(frame);
    if (!box) return;
    const {row} = this.size;
    for (const rows of [rowsBeyond * this.direction(box.tree), 0]) {
      const y = this.rootY + box.y + rows * row;
      const {scrollTop} = this.element;
      this.element.scrollTop =
          Math.min(Math.max(scrollTop, y + 1.5 * row - this.paneHeight), y - row / 2);
    }
    this.noteScrolling();
  }
}
