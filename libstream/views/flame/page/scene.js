// A view is what the user has chosen, as the page's address holds it. A scene is all that follows
// from one.
'use strict';

// Every value is text, and is empty if nothing was chosen.
const OPENING_VIEW = Object.freeze({
  zoom: '',      // a frame's key
  function: '',  // the name whose callers and callees are shown
  s: '',         // the search
  case: '',      // set if the search minds letter case
  time: '',      // "START,STOP"
  thread: '',    // a tid, or "others"
  state: '',     // one of STATES
  compare: '',   // "shares" or "weights"
});

// A link may also give its view as a query, as in "cpu.svg?s=malloc".
function viewIn({search, hash}) {
  const given = new URLSearchParams(hash.length > 1 ? hash.slice(1) : search);
  return Object.fromEntries(Object.keys(OPENING_VIEW).map((key) => [key, given.get(key) ?? '']));
}

function fragmentFor(view, {search}) {
  const chosen = new URLSearchParams(Object.entries(view).filter(([, value]) => value !== ''));
  return `#${String(chosen) || (search ? 'all' : '')}`;
}

const laneKey = (lane) => lane.tid || 'others';
const isSameFrame = (a, b) => a?.tree === b?.tree && a?.node === b?.node;

// A frame is {tree, node}. Whatever the view leaves as it was is taken from the scene before.
class Scene {
  constructor(profile, view, previous) {
    const keeps = (...keys) => previous && keys.every((key) => previous.view[key] === view[key]);
    const {times, settings} = profile;
    Object.assign(this, {profile, view});

    this.span = times?.spanIn(view.time) ?? null;
    this.lane = times?.lanes.find((lane) => laneKey(lane) === view.thread) ?? null;
    this.state = settings.waits && STATES.includes(view.state) ? view.state : null;
    this.absolute = view.compare ? view.compare === 'weights' : settings.absolute;
    const keepsWeights = keeps('time', 'thread', 'state', 'compare');
    this.weights = keepsWeights ? previous.weights : profile.choose(this);
    this.functions = keepsWeights ? previous.functions : profile.functionWeights(this.weights);

    this.function = profile.functions.get(view.function) ?? null;
    if (keeps('function')) {
      this.trees = previous.trees;
    } else {
      this.trees = this.function ? profile.calleesAndCallers(this.function) : [profile.tree];
    }
    for (const tree of this.trees) tree.weigh(this.weights);

    this.keepsGraph = keepsWeights && keeps('function', 'zoom');
    this.zoomed = this.keepsGraph ? previous.zoomed : this.frameWithKey(view.zoom);
    if (keeps('s', 'case')) {
      this.search = previous.search;
    } else {
      this.search = view.s.trim() === '' ? null : new Search(profile, view.s, view.case !== '');
    }
  }

  get root() {
    return {tree: this.trees[0], node: ROOT};
  }

  // A frame that has no weight in the chosen samples gives way to the nearest one that has.
  frameWithKey(key) {
    for (const tree of key === '' ? [] : this.trees) {
      let node = tree.withKey(key) ?? ROOT;
      while (node !== ROOT && tree.width(node) === 0) node = tree.parent[node];
      if (node !== ROOT) return {tree, node};
    }
    return this.root;
  }

  topOf(tree) {
    return tree === this.zoomed.tree ? this.zoomed.node : ROOT;
  }

  // The time axis lights up these columns: those that match, or else those in view.
  litColumns() {
    if (this.search) return this.search.columns;
    const {tree, node} = this.zoomed;
    if (node === ROOT && !this.function) return null;
    const lit = new Uint8Array(this.profile.after.length);
    for (let at = tree.firstColumn[node]; at < tree.endColumn[node]; at++)
      lit[tree.sources[at]] = 1;
    return lit;
  }
}
