// What the graph says of itself, the search box, and the bar that shows what has been chosen.
'use strict';

const CELLS_FOR_A_CHOICE = 36;

class Header {
  // The picture's own heading supplies the words.
  constructor(page, picture) {
    this.page = page;
    const textOf = (selector) => picture.querySelector(selector).textContent;
    this.searchBox = html('input', {
      id: 'search',
      type: 'search',
      placeholder: 'Search for text or a pattern  ( / )',
      'aria-label': 'Search',
      spellcheck: false,
      autocomplete: 'off',
    });
    this.searchBox.addEventListener('input', () => page.go({s: this.searchBox.value}, 'search'));
    const toggleCase = () => page.go({case: page.view.case ? '' : 'yes'});
    this.matchCase = button({id: 'case', title: 'Match letter case'}, toggleCase, 'Aa');
    this.listing = button({id: 'listing', 'aria-pressed': true}, () => page.toggleList(), 'List');
    const help = button({id: 'ask', 'aria-label': 'Help'}, () => page.toggleHelp(), '?');
    this.stateButtons = new Map();
    const legend = Array.from(picture.querySelectorAll('#legend > g'), (key) => this.newKey(key));
    const notes = Array.from(picture.querySelectorAll('.note'), (note) => {
      return html('p', {class: note.getAttribute('class')}, note.textContent);
    });
    const toggleCompare = () => page.go({compare: page.scene.absolute ? 'shares' : 'weights'});
    this.compare = page.settings.compares && button({id: 'compare'}, toggleCompare);

    this.element = html(
        'div', {id: 'header'}, html('h1', {id: 'title'}, textOf('#title')),
        html('div', {id: 'controls'}, this.searchBox, this.matchCase, this.listing, help),
        html('p', {id: 'subtitle'}, textOf('#subtitle')),
        html('div', {id: 'legend'}, this.compare, ...legend), ...notes);
  }

  // The key of a state also chooses it.
  newKey(key) {
    const caption = key.textContent;
    const dot = html('i', {style: `background: ${key.firstChild.getAttribute('fill')}`});
    if (!STATES.includes(caption)) return html('span', {}, dot, caption);
    const choose = () => this.page.go({state: this.page.view.state === caption ? '' : caption});
    const element =
        button({class: 'plain', title: `Show only ${caption} time`}, choose, dot, caption);
    this.stateButtons.set(caption, element);
    return element;
  }

  show({view, state, absolute}) {
    if (this.searchBox.value !== view.s) this.searchBox.value = view.s;
    set(this.matchCase, {'aria-pressed': view.case !== ''});
    for (const [name, element] of this.stateButtons) set(element, {'aria-pressed': name === state});
    if (this.compare) this.compare.textContent = `Comparing ${absolute ? 'weights' : 'shares'} ⇄`;
  }
}

class Toolbar {
  constructor(page) {
    this.page = page;
    this.choices = html('div', {id: 'choices'});
    this.matched = html('span', {id: 'matched'});
    this.hint = html('span', {id: 'hint'});
    const found = html('div', {id: 'found', 'aria-live': 'polite'}, this.matched, this.hint);
    this.element = html('div', {id: 'toolbar'}, this.choices, found);
  }

  show(scene) {
    const {wording, profile, settings} = this.page;
    const {span, lane, state, zoomed, weights} = scene;
    const choice = (id, key, text) =>
        button({id, title: 'Undo this choice'}, () => this.page.go({[key]: ''}), `${text} ✕`);
    const sides = settings.icicle ? 'Callers above and callees' : 'Callees above and callers';
    const isNarrowed = span || lane || state;
    const share = percent(shareOf(weights.total.after, sumOf(profile.after)));
    const options = profile.times?.optionsFor(span, lane);
    fill(
        this.choices, span && choice('span', 'time', wording.span(span)),
        lane && choice('thread', 'thread', `${lane.name} ${lane.tid}`),
        state && choice('state', 'state', `only ${state}`),
        isNarrowed &&
            html(
                'span', {id: 'chosen'},
                `${wording.amount(weights.total.after)}, ${share} of the profile`),
        options &&
            html('code', {id: 'options', title: 'The same samples, for pfold or pflame'}, options),
        scene.function &&
            button(
                {id: 'unfocus'}, () => this.page.focus(null),
                `${sides} below ${fitted(scene.function, CELLS_FOR_A_CHOICE)} ✕`),
        zoomed.node !== ROOT &&
            button({id: 'unzoom'}, () => this.page.go({zoom: ''}), 'Reset zoom'));
    this.matched.textContent = scene.search ? this.describeMatches(scene) : '';
    this.hint.textContent = scene.search?.hint ?? '';
  }

  describeMatches({search, profile, weights, zoomed}) {
    const whole = search.weightIn(profile.tree.weigh(weights), ROOT);
    let text = `Matched: ${percent(shareOf(whole.after, weights.total.after))}`;
    if (profile.settings.compares)
      text += `, was ${percent(shareOf(whole.before, weights.total.before))}`;
    if (isSameFrame(zoomed, {tree: profile.tree, node: ROOT})) return text;
    const {tree, node} = zoomed;
    return `${text} (${
        percent(shareOf(search.weightIn(tree, node).after, tree.after(node)))} of this view)`;
  }
}
