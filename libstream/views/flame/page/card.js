// All that is known of the selected frame, with its whole name.
'use strict';

const MOST_PLACES = 3;
const MEANINGS = new Map([
  ['[truncated]', 'These stacks were cut, so their outer callers are not known.'],
  ['[gap]', 'A caller is missing here, or may be.'],
  ['[unknown]', 'Nothing is known of this code.'],
  ['[blocked]', 'The thread was asleep, waiting for something other than a CPU.'],
  ['[runnable]', 'The thread was ready, and waiting for a CPU.'],
]);

// The result looks like "a.c:7 (60%)", "a.c:9 (40%)".
function heaviestPlaces(places, field) {
  const sums = new Map();
  for (const [place, weight] of places) {
    if (place[field]) sums.set(place[field], (sums.get(place[field]) ?? 0) + weight);
  }
  if (sums.size < 2) return [...sums.keys()];
  const whole = sumOf([...places.values()]);
  const texts =
      [...sums].sort((a, b) => b[1] - a[1]).slice(0, MOST_PLACES).map(([name, weight]) => {
        return `${name} (${shareOf(weight, whole).toFixed(0)}%)`;
      });
  return sums.size > MOST_PLACES ? [...texts, `and ${sums.size - MOST_PLACES} more`] : texts;
}

class Card {
  constructor(page) {
    this.page = page;
    this.name = html('code', {id: 'name'});
    this.facts = html('dl', {id: 'facts'});
    this.copy = button({id: 'copy'}, () => this.copyName());
    this.focus =
        button({id: 'focus'}, () => page.focus(this.label.function), 'Callers and callees');
    const close = button({class: 'plain', 'aria-label': 'Close'}, () => page.select(null), '✕');
    this.element = html(
        'div', {id: 'selected', 'aria-live': 'polite', hidden: ''},
        html('div', {class: 'text'}, this.name, this.facts),
        html('div', {class: 'actions'}, this.copy, this.focus, close));
  }

  show(frame, scene) {
    this.label = frame?.tree.labelOf(frame.node);
    this.element.hidden = !frame;
    if (!frame) return;
    if (this.name.textContent !== this.label.name) this.name.textContent = this.label.name;
    this.copy.textContent = 'Copy name';
    this.focus.hidden = !this.label.function || this.label.function === scene.function;
    const facts = Object.entries(this.factsOf(frame, scene)).filter(([, text]) => text);
    fill(
        this.facts,
        ...facts.flatMap(([term, text]) => [html('dt', {}, term), html('dd', {}, text)]));
  }

  factsOf({tree, node}, {profile, weights, functions}) {
    const {wording} = this.page;
    const {label} = this;
    const places = profile.placesOf(tree, node);
    const whole = functions.get(label.function);
    const isElsewhere = whole && whole.total.after > tree.after(node) * (1 + 1e-9);
    const share = (weight) => percent(shareOf(weight.after, weights.total.after));
    const measures = (part) => wording.measures(part, weights).replaceAll('; ', '\n');
    const ranItself = whole?.self.after + whole?.self.before > 0;
    // Near the root of a function's trees, its frames further out are part of it.
    const self = node === ROOT ? whole?.self : tree.self(node);
    return {
      Total: measures(tree.total(node)),
      Self: self && measures(self),
      States: wording.states(tree, node).join('\n'),
      Everywhere: isElsewhere && `${share(whole.total)} total, ${share(whole.self)} self`,
      Noise: ranItself && wording.isNoise(label, weights) &&
          'Chance could explain the function\'s change of self',
      Kind: label.kind !== 'root' && label.kind !== 'user' && label.kind,
      Object: heaviestPlaces(places, 'object').join('\n'),
      Line: heaviestPlaces(places, 'line').join('\n'),
      Meaning: MEANINGS.get(label.name),
    };
  }

  // A page from plain HTTP may not write to the clipboard, so the name is selected as well.
  async copyName() {
    if (!this.label) return;
    getSelection().selectAllChildren(this.name);
    const copied = navigator.clipboard?.writeText(this.label.name) ?? Promise.reject();
    this.copy.textContent = await copied.then(() => 'Copied', () => 'Press Ctrl-C');
  }
}
