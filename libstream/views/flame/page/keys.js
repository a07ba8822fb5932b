// The keyboard, and the panel that explains it.
'use strict';

// Each row has the keys as they are shown, what they do, and an action for each key.
const KEYS = [
  [
    '← → ↑ ↓', 'Select a frame', {
      ArrowLeft: (page) => page.move(-1, 0),
      ArrowRight: (page) => page.move(1, 0),
      ArrowUp: (page) => page.move(0, -1),
      ArrowDown: (page) => page.move(0, 1),
    }
  ],
  ['Enter', 'Zoom into it', {Enter: (page) => page.zoom(page.selected)}],
  ['Backspace', 'Zoom out by one frame', {Backspace: (page) => page.zoomOut()}],
  [
    'f', 'Show its callers and callees',
    {f: (page) => page.focus(page.card.label?.function ?? null)}
  ],
  ['c', 'Copy its name', {c: (page) => page.card.copyName()}],
  ['/', 'Search, for text or else a regular expression', {'/': (page) => page.startSearch()}],
  [
    'n  N', 'Go to the next or previous match, widest first', {
      n: (page) => page.stepThroughMatches(1),
      N: (page) => page.stepThroughMatches(-1),
    }
  ],
  [
    't', 'Go to the time axis: ← → move the span, and with Shift resize it', {
      t: (page) => page.timeline?.rows[0].plot.focus(),
    }
  ],
  ['l', 'Hide or show the list of functions', {l: (page) => page.toggleList()}],
  ['Esc', 'Start over', {Escape: (page) => page.startOver()}],
  ['?', 'Hide or show this help', {'?': (page) => page.toggleHelp()}],
];
const ACTIONS = new Map(KEYS.flatMap(([, , actions]) => Object.entries(actions)));

function onKey(page, event) {
  const {key, target} = event;
  const hasControl = event.ctrlKey || event.metaKey;
  let action = hasControl || event.altKey ? null : ACTIONS.get(key);
  if (key === 'F3' || (key === 'f' && hasControl)) {
    action = ACTIONS.get('/');
  } else if (target === page.header.searchBox && key !== 'Escape') {
    const step = {Enter: event.shiftKey ? 'N' : 'n', ArrowDown: 'n', ArrowUp: 'N'}[key];
    action = event.isComposing ? null : ACTIONS.get(step);
  } else if (target.localName === 'button' && key === 'Enter') {
    action = null;
  } else if (target.parentNode === page.list.rows && /^Arrow(Up|Down)$/.test(key)) {
    action = () => (key === 'ArrowUp' ? target.previousSibling : target.nextSibling)?.focus();
  }
  if (!action || event.defaultPrevented) return;
  event.preventDefault();
  action(page);
}

function helpPanel(guide) {
  return html(
      'div', {id: 'help', hidden: ''}, html('p', {}, guide),
      html(
          'p', {},
          'Click a box to zoom in, and a function in the list for its callers and callees. ',
          'Drag across the time axis, or click a thread, to see just that. ',
          'The address holds the view, so Back undoes a step and a link shares it.'),
      html(
          'dl', {},
          ...KEYS.flatMap(([keys, meaning]) => [html('dt', {}, keys), html('dd', {}, meaning)])));
}
