// Pan, zoom and label placing for a chart: `const chart = new MastheadChart(svg)`.
// A sheet is only laid out. The wheel zooms while the chart has the focus, or always with `{wheel: true}`.
globalThis.MastheadChart = class {
  constructor(svg, { wheel = false } = {}) {
    this.svg = svg;
    this.home = svg.getAttribute("viewBox").split(" ").map(Number);
    this.pins = [...svg.querySelectorAll(".pin")].reverse().map((node) => {
      const [x, y, angle] = node.dataset.at.split(" ").map(Number);
      const text = node.querySelector("text");
      const width = [...text.textContent].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 10.5 : 6.2), 0);
      const [id, kind, hasSymbol] = [node.dataset.finding, node.classList[1], !!node.querySelector(".symbol")];
      return { node, text, x, y, angle, width, id, kind, hasSymbol };
    });
    this.shown = [];
    this.fitPaper();
    if (svg.classList.contains("sheet")) return;
    svg.classList.add("live");
    svg.tabIndex = 0;
    this.#listen(wheel);
    new ResizeObserver(() => this.isPaper || this.fitScreen()).observe(svg);
    this.fitScreen();
  }

  /** Shows all of it. */
  fit() {
    this.showBox(...this.home);
    this.isHome = true;
  }

  /** Shows all of it, laid out for a printed page, until `fitScreen`. */
  fitPaper() {
    this.isPaper = true;
    const width = Number(this.svg.dataset.width);
    this.size = [width, (width * this.home[3]) / this.home[2]];
    this.fit();
  }

  showBox(left, top, width, height) {
    this.look(left + width / 2, top + height / 2, Math.max(width / this.size[0], height / this.size[1]));
  }

  /** Centres on a point, at `unit` metres to a pixel. `view` holds the three. */
  look(x, y, unit = this.view[2]) {
    this.#move(x, y, unit);
    this.#layOut();
  }

  /** Marks a finding and the doubt of its place, and goes there unless told not to. */
  choose(id, go = true) {
    this.chosen?.node.classList.remove("chosen");
    const pin = (this.chosen = this.pins.find((each) => id && each.id === id));
    const doubt = this.svg.querySelector(".doubt");
    doubt.setAttribute("r", pin?.node.dataset.doubt ?? 0);
    if (!pin) return;
    pin.node.classList.add("chosen");
    doubt.setAttribute("cx", pin.x);
    doubt.setAttribute("cy", pin.y);
    if (go) this.look(pin.x, pin.y, Math.min(this.view[2], 0.5));
    else this.#layOut();
  }

  /** Enlarges by `factor`, about a point so many pixels from the middle. */
  zoom(factor, [dx, dy] = [0, 0]) {
    const [x, y, unit] = this.view;
    const most = 2 * Math.max(this.home[2] / this.size[0], this.home[3] / this.size[1]);
    const next = Math.min(Math.max(unit / factor, 0.05), most);
    this.#glide(x + dx * (unit - next), y + dy * (unit - next), next);
  }

  pan(dx, dy) {
    const [x, y, unit] = this.view;
    this.#glide(x - dx * unit, y - dy * unit, unit);
  }

  fitScreen() {
    this.isPaper = false;
    const { clientWidth, clientHeight } = this.svg;
    if (!clientWidth || !clientHeight) return;
    this.size = [clientWidth, clientHeight];
    if (this.isHome) this.fit();
    else this.look(...this.view);
  }

  // While the chart moves, what is shown only keeps its size. The rest waits for a pause.
  #glide(x, y, unit) {
    this.#move(x, y, unit);
    clearTimeout(this.pause);
    this.pause = setTimeout(() => this.#layOut(), 100);
  }

  #move(x, y, unit) {
    const isZoomed = unit !== this.view?.[2];
    [this.view, this.isHome] = [[x, y, unit], false];
    const [width, height] = this.size.map((pixels) => pixels * unit);
    const [left, top] = (this.corner = [x - width / 2, y - height / 2]);
    const find = (selector) => this.svg.querySelector(selector);
    this.svg.setAttribute("viewBox", `${left} ${top} ${width} ${height}`);
    this.#put(find(".scale"), left, top + height);
    this.#put(find(".north"), left + width, top + height);
    if (this.svg.classList.contains("live")) this.#slideRules(left, top);
    if (!isZoomed) return;
    find("pattern").setAttribute("patternTransform", `scale(${unit})`);
    const power = 10 ** Math.floor(Math.log10(140 * unit));
    const metres = [5, 2, 1].map((step) => step * power).find((length) => length <= 140 * unit);
    const { m, km } = this.svg.dataset;
    find(".scale path").setAttribute("d", `M12-16v6h${metres / unit}v-6`);
    find(".scale text").textContent = metres < 1000 ? m.replace("{}", metres) : km.replace("{}", metres / 1000);
    for (const pin of this.shown) this.#put(pin.node, pin.x, pin.y);
  }

  #put(node, x, y) {
    node.setAttribute("transform", `translate(${x} ${y}) scale(${this.view[2]})`);
  }

  // Keeps the label of each latitude and longitude at the edge of the view.
  #slideRules(left, top) {
    for (const { children: [line, label] } of this.svg.querySelectorAll(".rule")) {
      const [x0, y0, ...rest] = line.getAttribute("d").slice(1).split(" ").map(Number);
      const [dx, dy] = [rest.at(-2) - x0, rest.at(-1) - y0];
      const along = Math.abs(dx) > Math.abs(dy) ? (left - x0) / dx : (top - y0) / dy;
      this.#put(label, x0 + along * dx, y0 + along * dy);
    }
  }

  // The most important first: a symbol is shown unless another hides it, and a label wherever there is room.
  #layOut() {
    const [[width, height], [left, top], unit] = [this.size, this.corner, this.view[2]];
    const pixelOf = (pin) => [(pin.x - left) / unit, (pin.y - top) / unit];
    const taken = [[0, height - 28, 155, height], [width - 50, height - 50, width, height]];
    const isFree = ([a, b, c, d]) => !taken.some((box) => a < box[2] && box[0] < c && b < box[3] && box[1] < d);
    const near = [...new Set([this.chosen ?? [], this.pins].flat())].filter((pin) => {
      const [x, y] = pixelOf(pin);
      return x > -50 && y > -50 && x < width + 50 && y < height + 50;
    });
    const [spread, points] = [near.length > 120, []]; // in a crowd, pins keep apart and let the water show
    this.shown = near.filter((pin) => {
      const [x, y] = pixelOf(pin);
      const rivals = spread && pin.hasSymbol ? points : points.filter((other) => other[2] === pin.kind);
      const room = spread ? (pin.hasSymbol ? 28 : 70) : 3;
      if (rivals.some((other) => Math.hypot(other[0] - x, other[1] - y) < room)) return false;
      points.push([x, y, pin.kind]);
      if (pin.hasSymbol) taken.push(pin.id ? [x - 6, y - 6, x + 6, y + 6] : [x - 3, y - 12, x + 3, y]);
      return true;
    });
    for (const pin of this.shown) {
      const [x, y] = pixelOf(pin);
      // A stretch's label is its level's only cue but colour, so it may stand farther off.
      const spots = [0, 180, -90, 90, -45, 45, -135, 135].map((turn) => [turn, 0]);
      if (pin.kind === "stretch") spots.splice(1, 0, [0, 14], [0, 28]);
      const boxes = spots.map(([turn, farther]) => {
        const angle = ((pin.angle + turn) * Math.PI) / 180;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        const reach = farther + Math.min((pin.width / 2 + 10) / Math.abs(cos), (pin.id ? 14 : 19) / Math.abs(sin));
        const [cx, cy] = [x + reach * cos, y + reach * sin];
        return [cx - pin.width / 2, cy - 5, cx + pin.width / 2, cy + 5];
      });
      const box = boxes.find((each) => each[0] > 0 && each[1] > 0 && each[2] < width && each[3] < height && isFree(each))
        ?? (pin === this.chosen && boxes[0]);
      pin.node.classList.toggle("mute", !box);
      this.#put(pin.node, pin.x, pin.y);
      if (!box) continue;
      taken.push([box[0] - 3, box[1] - 1, box[2] + 3, box[3] + 1]);
      pin.text.setAttribute("text-anchor", "middle");
      pin.text.setAttribute("x", (box[0] + box[2]) / 2 - x);
      pin.text.setAttribute("y", box[3] - 1 - y);
    }
    // The rest leave the document, since a browser lays out even hidden groups at every move.
    const [group, nodes] = [this.svg.querySelector(".pins"), this.shown.map((pin) => pin.node).reverse()];
    const isSame = group.children.length === nodes.length && nodes.every((node, n) => node === group.children[n]);
    if (!isSame) group.replaceChildren(...nodes);
  }

  #listen(wheel) {
    const { svg } = this;
    const fingers = new Map();
    const fromMiddle = ({ clientX, clientY }) => {
      const { left, top, width, height } = svg.getBoundingClientRect();
      return [clientX - left - width / 2, clientY - top - height / 2];
    };
    svg.addEventListener("pointerdown", (event) => event.button || fingers.set(event.pointerId, fromMiddle(event)));
    for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
      svg.addEventListener(type, (event) => fingers.delete(event.pointerId));
    }
    svg.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
      if (!fingers.has(pointerId)) return;
      const [from, to] = [fingers.get(pointerId), fromMiddle({ clientX, clientY })];
      const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) || 1;
      if (!svg.hasPointerCapture(pointerId) && apart(from, to) < 4) return; // still a click
      svg.setPointerCapture(pointerId);
      const other = [...fingers].find(([id]) => id !== pointerId)?.[1];
      if (other) this.zoom(apart(to, other) / apart(from, other), other);
      else this.pan(to[0] - from[0], to[1] - from[1]);
      fingers.set(pointerId, to);
    });
    svg.addEventListener("wheel", (event) => {
      if (!wheel && !event.ctrlKey && document.activeElement !== svg) return;
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.003)), fromMiddle(event));
    }, { passive: false });
    svg.addEventListener("dblclick", (event) => this.zoom(2, fromMiddle(event)));
    svg.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] }[event.key];
      const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
      event.preventDefault();
      if (step) this.pan(...step);
      else this.zoom(factor);
    });
  }
};
