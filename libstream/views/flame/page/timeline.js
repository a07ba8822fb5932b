// The strip of weight over time, for all threads and for the busiest. A drag across it chooses a
// span, and a click chooses a thread.
'use strict';

const LANES_AT_FIRST = 4;
const PLOT_HEIGHT = 100;  // in the units of each plot's viewBox
const PIXELS_FOR_A_TICK = 90;
const PIXELS_FOR_A_DRAG = 3;

function areaUnder(series, most) {
  // The least weight is still seen.
  const height = (weight) => (weight > 0 ? Math.max((PLOT_HEIGHT * weight) / most, 4) : 0);
  const steps = Array.from(series, (weight) => `V${(PLOT_HEIGHT - height(weight)).toFixed(1)}h1`);
  return `M0 ${PLOT_HEIGHT}${steps.join('')}V${PLOT_HEIGHT}z`;
}

// The result is 1, 2 or 5 times a power of ten.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

class Timeline {
  constructor(page) {
    Object.assign(this, {page, times: page.profile.times, showsAll: false});
    const {lanes} = this.times;
    this.rows = [null, ...(lanes.length > 1 ? lanes : [])].map((lane) => this.newRow(lane));
    this.ticks = html('div', {id: 'ticks'});
    this.more = button({id: 'more-threads', class: 'plain'}, () => {
      this.showsAll = !this.showsAll;
      this.chooseRows();
    });
    this.element = html(
        'div', {id: 'timeline'}, ...this.rows.map((row) => row.element),
        html('div', {class: 'lane'}, html('span', {}, this.more), this.ticks));
    this.rows[0].plot.addEventListener('keydown', (event) => this.onKey(event));
    new ResizeObserver(() => this.drawTicks()).observe(this.ticks);
  }

  newRow(lane) {
    const {lanes, buckets} = this.times;
    const named = lane ?? (lanes.length === 1 ? lanes[0] : {name: 'all threads', tid: ''});
    const caption = `${named.name} ${named.tid}`.trim();
    const name = button(
        {class: 'plain', title: caption}, () => this.pick(lane), html('span', {}, named.name),
        html('small', {}, named.tid));
    const states = this.page.settings.waits ? STATES : STATES.slice(0, 1);
    // Each area includes those before it, so the last is drawn first.
    const areas = states.map((_, state) => svg('path', {fill: this.page.palette.areaOf(state)}));
    const lit = svg('path', {class: 'lit'});
    const shades = [0, 1].map(() => svg('rect', {class: 'outside', height: PLOT_HEIGHT}));
    const canvas =
        svg('svg', {viewBox: `0 0 ${buckets} ${PLOT_HEIGHT}`, preserveAspectRatio: 'none'},
            ...areas.slice().reverse(), lit, ...shades);
    const label = 'Time. The arrow keys move the span, and with Shift change its length.';
    const plot =
        html('div', {class: 'plot', ...(lane ? {} : {tabindex: 0, 'aria-label': label})}, canvas);
    const element =
        html('div', {class: 'lane', 'data-thread': lane ? laneKey(lane) : ''}, name, plot);
    const row = {lane, caption, name, areas, lit, shades, plot, element};

    plot.addEventListener('pointerdown', (event) => this.startDrag(event, row));
    plot.addEventListener('pointermove', (event) => this.onPointer(event, row));
    plot.addEventListener('pointerup', (event) => this.endDrag(event, row));
    plot.addEventListener('pointercancel', () => (this.drag = null));
    plot.addEventListener('pointerleave', () => this.page.describe(''));
    return row;
  }

  show(scene, previous) {
    this.scene = scene;
    const hasNewState = scene.state !== previous?.state;
    if (hasNewState) this.drawAreas();
    if (hasNewState || scene.search !== previous.search || scene.trees !== previous.trees ||
        !isSameFrame(scene.zoomed, previous.zoomed)) {
      this.drawLit();
    }
    const {first, end} = scene.span ?? {first: 0, end: this.times.buckets};
    for (const {lane, name, shades, element} of this.rows) {
      set(shades[0], {x: 0, width: first});
      set(shades[1], {x: end, width: this.times.buckets - end});
      set(name, {'aria-pressed': lane !== null && lane === scene.lane});
      element.classList.toggle('left-out', scene.lane !== null && lane !== scene.lane);
    }
    this.chooseRows();
  }

  chooseRows() {
    const spare = this.rows.slice(LANES_AT_FIRST + 1);
    for (const {lane, element} of spare)
      element.hidden = !this.showsAll && lane !== this.scene.lane;
    this.more.hidden = spare.length === 0;
    this.more.textContent = this.showsAll ? 'fewer' : `${spare.length} more…`;
  }

  seriesOf(test) {
    const {profile, state} = this.scene;
    return this.times.series(
        (column) => test(column) && (!state || profile.stateOf(column) === state));
  }

  // Single threads share one scale, so that they can be compared.
  drawAreas() {
    const {profile} = this.scene;
    const layers = this.rows[0].areas.map((_, state) => {
      return this.seriesOf((column) => STATES.indexOf(profile.stateOf(column)) <= state);
    });
    this.rows.forEach((row, at) => (row.series = layers.at(-1)[at]));
    const peak = (row) => Math.max(...row.series);
    const threadPeak = Math.max(...this.rows.filter((row) => row.lane?.tid).map(peak));
    this.rows.forEach((row, at) => {
      row.most = row.lane?.tid ? threadPeak : peak(row);
      row.areas.forEach((area, state) => set(area, {d: areaUnder(layers[state][at], row.most)}));
    });
  }

  drawLit() {
    const columns = this.scene.litColumns();
    const lit = columns && this.seriesOf((column) => columns[column]);
    this.element.classList.toggle('searching', this.scene.search !== null);
    this.element.classList.toggle('lighting', lit !== null);
    this.rows.forEach((row, at) => {
      row.litSeries = lit?.[at];
      set(row.lit, {d: lit ? areaUnder(lit[at], row.most) : ''});
    });
  }

  drawTicks() {
    const {times, ticks} = this;
    const [start, stop] = [times.timeOf(0), times.timeOf(times.buckets)];
    const perPixel = (stop - start) / Math.max(ticks.clientWidth, 1);
    const step = roundStep(perPixel * PIXELS_FOR_A_TICK);
    ticks.replaceChildren();
    for (let tick = Math.ceil(start / step); tick * step < stop - perPixel * 50; tick++) {
      const left = `left: ${(tick * step - start) / perPixel}px`;
      ticks.append(html('span', {style: left}, moment(tick * step, step)));
    }
  }

  // ---- Choosing

  pick(lane) {
    this.page.go({thread: lane && lane !== this.scene.lane ? laneKey(lane) : ''});
  }

  bucketAt(x, {plot}) {
    const {left, width} = plot.getBoundingClientRect();
    const {buckets} = this.times;
    return Math.max(0, Math.min(Math.floor(((x - left) / width) * buckets), buckets - 1));
  }

  startDrag(event, row) {
    if (event.button !== 0) return;
    row.plot.setPointerCapture(event.pointerId);
    this.drag = {x: event.clientX, hasMoved: false};
  }

  onPointer(event, row) {
    const bucket = this.bucketAt(event.clientX, row);
    const {page, times, drag} = this;
    const lit =
        row.litSeries ? `, of which ${page.wording.amount(row.litSeries[bucket])} is lit` : '';
    page.describe(`${row.caption}, ${page.wording.span({first: bucket, end: bucket + 1})}: ${
        page.wording.amount(row.series[bucket])}${lit}`);

    if (!drag || !(drag.hasMoved ||= Math.abs(event.clientX - drag.x) >= PIXELS_FOR_A_DRAG)) return;
    const from = this.bucketAt(drag.x, row);
    const span = {first: Math.min(from, bucket), end: Math.max(from, bucket) + 1};
    page.preview({time: times.textOf(span)});
  }

  endDrag(event, row) {
    if (!this.drag) return;
    this.onPointer(event, row);
    const {hasMoved} = this.drag;
    this.drag = null;
    if (!hasMoved && row.lane) return this.pick(row.lane);
    this.page.go(hasMoved ? {} : {time: ''});
  }

  onKey(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    const {buckets} = this.times;
    const step = Math.ceil(buckets / 32);
    const {span} = this.scene;
    const longer = span && event.shiftKey ? direction * step : 0;
    const length = span ? Math.max(span.end - span.first + longer, 1) : step;
    const wanted = span ? span.first + (event.shiftKey ? 0 : direction * step) : 0;
    const first = Math.max(0, Math.min(wanted, buckets - length));
    this.page.go(
        {time: this.times.textOf({first, end: Math.min(first + length, buckets)})}, 'time');
  }
}
