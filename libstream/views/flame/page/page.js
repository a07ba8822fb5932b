// This puts a live page in the picture's place, and turns what the user does into changes of view.
'use strict';

// A match is zoomed towards until its box is this many pixels wide.
const WIDTH_FOR_A_MATCH = 12;

class Page {
  constructor(root) {
    const list = (name) =>
        Array.from(root.querySelectorAll(`metadata.${name}`), (e) => e.textContent).join('');
    const picture = root.getElementById('picture');
    this.settings = {...JSON.parse(root.dataset.settings), noun: root.dataset.noun};
    this.profile = new Profile(this.settings, list);
    this.wording = new Wording(this.profile);
    this.palette = new Palette(this.settings);
    this.guide = picture.querySelector('#guide').textContent;
    this.selected = null;

    this.header = new Header(this, picture);
    this.timeline = this.profile.times && new Timeline(this);
    this.toolbar = new Toolbar(this);
    this.graph = new Graph(this);
    this.list = new FunctionList(this);
    this.card = new Card(this);
    this.help = helpPanel(this.guide);
    this.details = html('div', {id: 'details'});
    const parts = [this.header, this.timeline, this.toolbar, this.graph, this.list, this.card];
    this.element =
        html('div', {id: 'page'}, ...parts.map((part) => part?.element), this.details, this.help);

    picture.replaceWith(svg('foreignObject', {width: '100%', height: '100%'}, this.element));
    root.removeAttribute('viewBox');
    root.classList.add('live');
    this.describe('');
    this.followAddress();
    addEventListener('popstate', () => this.followAddress());
    addEventListener('keydown', (event) => onKey(this, event));
    addEventListener('copy', (event) => this.onCopy(event));
  }

  get view() {
    return this.scene.view;
  }

  show(view) {
    const previous = this.scene;
    const scene = this.scene = new Scene(this.profile, view, previous);
    if (!scene.trees.includes(this.selected?.tree)) this.selected = null;
    if (scene.trees !== previous?.trees || view.zoom !== previous.view.zoom) {
      const isOpening = scene.zoomed.node === ROOT && !scene.function;
      this.selected = isOpening ? null : scene.zoomed;
    }
    this.card.show(this.selected, scene);
    for (const part of [this.header, this.timeline, this.toolbar, this.list, this.graph]) {
      part?.show(scene, previous);
    }
    this.graph.select(this.selected);
  }

  // ---- History

  followAddress() {
    this.gesture = null;
    this.show(viewIn(location));
  }

  // A preview is left out of the history until `go` confirms it.
  preview(changes) {
    const view = {...this.view, ...changes};
    if (Object.keys(changes).some((key) => view[key] !== this.view[key])) this.show(view);
  }

  // The steps of one gesture, such as typing a search, make one entry in the history.
  go(changes, gesture = null) {
    this.preview(changes);
    const fragment = fragmentFor(this.view, location);
    if (fragment === fragmentFor(viewIn(location), location)) return;
    const continues = gesture !== null && gesture === this.gesture;
    const address = location.href.split('#')[0] + (fragment === '#' ? '' : fragment);
    history[continues ? 'replaceState' : 'pushState'](null, '', address);
    this.gesture = gesture;
  }

  // ---- Actions

  select(frame) {
    this.selected = frame && {tree: frame.tree, node: frame.node};
    this.card.show(this.selected, this.scene);
    this.graph.followPane();
    this.graph.select(this.selected);
  }

  zoom(frame, gesture = null) {
    if (!frame) return;
    this.go({zoom: frame.node === ROOT ? '' : frame.tree.keyOf(frame.node)}, gesture);
    if (frame.node !== ROOT) this.select(frame);
  }

  zoomOut() {
    const {tree, node} = this.scene.zoomed;
    this.zoom({tree, node: tree.parent[node]});
  }

  focus(label) {
    if (label !== this.scene.function) this.go({function: label?.key ?? '', zoom: ''});
  }

  move(dx, dy) {
    const {graph, selected} = this;
    const frame = graph.boxOf(selected) ? graph.neighbour(selected, dx, dy) : this.scene.zoomed;
    if (!frame) return;
    graph.element.focus({preventScroll: true});
    this.select(frame);
    graph.reveal(frame);
  }

  startSearch() {
    this.gesture = null;
    this.header.searchBox.focus();
    this.header.searchBox.select();
  }

  stepThroughMatches(step) {
    const matches = this.scene.search?.framesIn(this.scene.trees) ?? [];
    if (matches.length === 0) return;
    const current = matches.findIndex((match) => isSameFrame(match, this.selected));
    const at = (Math.max(current, step > 0 ? -1 : 0) + step + matches.length) % matches.length;
    const {tree, node} = matches[at];
    const isSeen = () => this.graph.boxOf(matches[at])?.width >= WIDTH_FOR_A_MATCH;
    if (!isSeen()) {
      const widest = (tree.width(node) * this.graph.span) / WIDTH_FOR_A_MATCH;
      const top = tree.pathTo(node).find((outer) => tree.width(outer) <= widest);
      this.zoom({tree, node: top ?? node}, 'matches');
    }
    if (!isSeen()) this.zoom(matches[at], 'matches');
    this.select(matches[at]);
    this.graph.reveal(matches[at]);
    this.toolbar.hint.textContent = `${at + 1} of ${withCommas(matches.length)}`;
  }

  startOver() {
    if (!this.help.hidden) return this.toggleHelp();
    this.go({...OPENING_VIEW, compare: this.view.compare});
    this.select(null);
    this.graph.scrollToRoot();
    this.graph.element.focus({preventScroll: true});
  }

  toggleList() {
    const hidden = this.list.element.hidden = !this.list.element.hidden;
    this.element.classList.toggle('without-list', hidden);
    set(this.header.listing, {'aria-pressed': !hidden});
  }

  toggleHelp() {
    this.help.hidden = !this.help.hidden;
  }

  onCopy(event) {
    if (!this.card.label || event.target === this.header.searchBox) return;
    if (!getSelection().isCollapsed) return;
    event.clipboardData.setData('text/plain', this.card.label.name);
    event.preventDefault();
  }

  // ---- The line at the foot, which tells of what the pointer is on

  describe(text, label) {
    const {cell, margin} = this.settings.sizes;
    const cells = Math.floor((this.details.clientWidth - 2 * margin) / cell) - text.length;
    const name = label ? fitted(label, Math.max(cells, 24)) : '';
    this.details.classList.toggle('guide', text === '');
    this.details.textContent = name + text || `${this.guide} Click to zoom; press ? for more.`;
  }

  describeFrame({tree, node}) {
    this.describe(` (${this.wording.frame(tree, node)})`, tree.labelOf(node));
  }
}

const page = new Page(document.documentElement);
