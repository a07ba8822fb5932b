// The list of the hottest functions. A row leads to that function's callers and callees.
'use strict';

const MOST_ROWS = 100;

class FunctionList {
  constructor(page) {
    const {wording, settings} = page;
    Object.assign(this, {page, order: settings.compares ? 'Change' : 'Self'});
    const shareColumn = (part) => ({
      rank: (row) => row[part].after,
      cell: (row, weights) =>
          html('span', {}, percent(shareOf(row[part].after, weights.total.after))),
    });
    this.columns = {Self: shareColumn('self'), Total: shareColumn('total')};
    if (settings.compares) {
      this.columns.Change = {
        rank: (row, weights) => Math.abs(pointsOfChange(row.self, weights)),
        cell: (row, weights) => {
          const trend = pointsOfChange(row.self, weights) > 0 ? 'grew' : 'shrank';
          const style = wording.isNoise(row.label, weights) ? 'noise' : trend;
          return html('span', {class: style}, wording.change(row.self, weights, true));
        },
      };
    }
    const meanings = {
      Self: 'The share in which the function itself was on top of the stack',
      Total: 'The share in which it was anywhere on the stack',
      Change: 'How its Self changed',
    };
    this.heads = Object.keys(this.columns).map((name) => {
      return button({class: 'plain', title: meanings[name]}, () => this.sortBy(name), name);
    });
    this.rows = html('div', {id: 'rows'});
    this.element = html(
        'div', {id: 'functions', style: `--figures: ${this.heads.length}`},
        html('div', {class: 'row heads'}, ...this.heads, html('b', {}, 'Hottest functions')),
        this.rows);
    this.rows.addEventListener('mouseleave', () => this.point(null));
    new ResizeObserver(() => this.fitNames()).observe(this.rows);
  }

  show(scene, previous) {
    this.scene = scene;
    if (scene.functions !== previous?.functions || scene.search !== previous.search) this.list();
    for (const [label, element] of this.listed) {
      set(element, {'aria-pressed': label === scene.function});
    }
  }

  sortBy(order) {
    this.order = order;
    this.list();
    this.show(this.scene, this.scene);
  }

  list() {
    const {functions, search, weights} = this.scene;
    const {rank} = this.columns[this.order];
    const rows = Array.from(functions.values()).filter(({label, total}) => {
      const isListed = search ? search.found.has(label) : label.kind !== 'thread';
      return isListed && total.after + total.before > 0;
    });
    rows.sort((a, b) => rank(b, weights) - rank(a, weights) || b.total.after - a.total.after);
    const most = Math.max(...rows.slice(0, 1).map((row) => rank(row, weights)));
    this.listed = new Map(rows.slice(0, MOST_ROWS).map((row) => {
      return [row.label, this.newRow(row, shareOf(rank(row, weights), most))];
    }));
    const rest = rows.length - this.listed.size;
    fill(
        this.rows, ...this.listed.values(),
        rest > 0 && html('p', {}, `and ${withCommas(rest)} more, which a search finds`));
    for (const head of this.heads) set(head, {'aria-pressed': head.textContent === this.order});
    this.fitNames();
  }

  // The style sheet would cut a long name's end, which tells the most.
  fitNames() {
    const names = Array.from(this.listed, ([label, element]) => {
      const span = element.querySelector('code span');
      return {label, span, cells: Math.floor(span.clientWidth / this.page.settings.sizes.cell)};
    });
    for (const {label, span, cells} of names) span.textContent = fitted(label, cells);
  }

  newRow(row, length) {
    const {page, scene: {weights}} = this;
    const {label} = row;
    const objects = new Set(label.places.map(({object}) => object).filter(Boolean));
    const element = button(
        {class: 'row plain', title: label.name, style: `--bar: ${length}%`},
        () => page.focus(label === this.scene.function ? null : label),
        ...Object.values(this.columns).map(({cell}) => cell(row, weights)),
        html(
            'code', {}, html('span'),
            objects.size > 1 && html('small', {}, `in ${objects.size} objects`)));
    element.addEventListener('mouseenter', () => this.point(row));
    return element;
  }

  point(row) {
    const {page, scene: {weights}} = this;
    page.graph.emphasise(row && row.label !== this.scene.function ? row.label : null);
    page.describe(row ? ` (self ${page.wording.measures(row.self, weights)})` : '', row?.label);
  }
}
