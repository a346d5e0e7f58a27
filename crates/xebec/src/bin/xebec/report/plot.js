// The plot of register pressure along a function's code.

/** @type {(tag: string, attributes: object, text?: string) => SVGElement} */
function shape(tag, attributes, text = "") {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
    made.textContent = text;
    return made;
}

/** @type {(most: number, count: number) => number[]} About `count` round numbers from 0 to `most`. */
function ticks(most, count) {
    const power = 10 ** Math.max(0, Math.floor(Math.log10(most / count)));
    const step = [1, 2, 5, 10].map(factor => factor * power).find(step => most / step <= count);
    return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
}

class Plot {
    static MARGINS = { left: 56, right: 118, top: 22 };
    static CURVE_HEIGHT = 170;
    static STRIP_HEIGHT = 12;
    /** The strips under the curve that mark instructions, by their work. */
    static STRIPS = { spill: "spills", fill: "fills", access: "memory" };

    /**
     * @param {Code} code
     * @param {Trial[]} others The other widths whose budgets are drawn.
     * @param {(row: number) => void} onPick
     */
    constructor(code, others, onPick) {
        Object.assign(this, { code, others, picked: 0 });
        const most = code.rows.reduce((most, row) => Math.max(most, row[LIVE]), Math.max(code.demand, code.budget, 1));
        this.most = most * 1.05;
        this.picture = shape("svg", { role: "img", "aria-label": "Live values along the code" });
        this.cursor = shape("line", { class: "cursor" });
        this.readout = element("span.readout");
        const key = (style, text) => element("span", element(`i.${style}`), text);
        const legend = [key("demand", "needed"), key("over", "over the budget"), key("live", "after scheduling")];
        this.element = element("div.plot", this.picture, element("div.legend", ...legend, this.readout));
        this.picture.onclick = event => onPick(this.rowAt(event));
        this.picture.onmousemove = event => this.describe(this.rowAt(event));
        this.picture.onmouseleave = () => this.describe(this.picked);
    }

    /** @type {(row: number) => number} */
    x(row) {
        return Plot.MARGINS.left + (row / this.code.rows.length) * this.width;
    }

    /** @type {(count: number) => number} */
    y(count) {
        return Plot.MARGINS.top + (1 - count / this.most) * Plot.CURVE_HEIGHT;
    }

    /** @type {(event: MouseEvent) => number} */
    rowAt(event) {
        const part = (event.clientX - this.picture.getBoundingClientRect().left - Plot.MARGINS.left) / this.width;
        return Math.max(0, Math.min(this.code.rows.length - 1, Math.floor(part * this.code.rows.length)));
    }

    /** @param {number} index */
    describe(index) {
        const row = this.code.rows[index];
        this.readout.textContent = `${lineName(row[LINE])} · ${row[DEMAND]} needed · ${row[LIVE]} after scheduling`;
    }

    /** @param {number} row */
    mark(row) {
        this.picked = row;
        ["x1", "x2"].forEach(name => this.cursor.setAttribute(name, this.x(row + 0.5)));
        this.describe(row);
    }

    /** Needs the element's width, and so its place in the page. */
    draw() {
        const { left, right } = Plot.MARGINS;
        this.width = Math.max(100, this.element.clientWidth - left - right);
        // A column is one instruction, or as many as share a pixel.
        const size = Math.ceil(this.code.rows.length / this.width);
        this.columns = Array.from({ length: Math.ceil(this.code.rows.length / size) }, (_, index) => {
            const rows = this.code.rows.slice(index * size, (index + 1) * size);
            return { rows, start: this.x(index * size), end: this.x(index * size + rows.length) };
        });
        this.picture.replaceChildren();
        this.drawCurves();
        this.drawBudgets();
        const bottom = this.drawStrips();
        for (const row of ticks(this.code.rows.length, this.width / 110)) {
            this.add("text", { x: this.x(row), y: bottom + 14, class: "middle" }, localised(row));
        }
        this.add("text", { x: left + this.width + 28, y: bottom + 14 }, "instructions");
        Object.entries({ y1: this.y(this.most), y2: bottom }).forEach(entry => this.cursor.setAttribute(...entry));
        this.picture.append(this.cursor);
        this.drawPeak();
        this.picture.setAttribute("height", bottom + 20);
        this.mark(this.picked);
    }

    /** @type {(tag: string, attributes: object, text?: string) => void} */
    add(tag, attributes, text) {
        this.picture.append(shape(tag, attributes, text));
    }

    drawCurves() {
        const { left } = Plot.MARGINS;
        for (const count of ticks(this.most, 5)) {
            this.add("line", { x1: left, x2: left + this.width, y1: this.y(count), y2: this.y(count), class: "grid" });
            this.add("text", { x: left - 8, y: this.y(count) + 4, class: "end" }, localised(count));
        }
        const area = (style, count, floor) => {
            const steps = this.columns.map(({ rows, end }) => {
                return `V${this.y(rows.reduce((most, row) => Math.max(most, count(row)), floor))}H${end}`;
            });
            this.add("path", { d: `M${left} ${this.y(floor)}${steps.join("")}V${this.y(floor)}Z`, class: style });
        };
        // An instruction that the scheduler has moved up would bring the demand of its old place along.
        const needed = row => Math.min(row[DEMAND], row[LIVE]);
        area("live", row => row[LIVE], 0);
        area("demand", needed, 0);
        area("over", needed, this.code.budget);
    }

    drawBudgets() {
        const [x1, x2] = [Plot.MARGINS.left, Plot.MARGINS.left + this.width];
        const taken = [];
        for (const each of [this.code, ...this.others.filter(other => other.budget <= this.most)]) {
            const [y, style] = [this.y(each.budget), each === this.code ? "budget" : "budget other"];
            this.add("line", { x1, x2, y1: y, y2: y, class: style });
            if (taken.every(other => Math.abs(other - y) > 11)) {
                this.add("text", { x: x2 + 6, y: y + 4, class: style }, `${each.budget} fit at SIMD${each.simd}`);
                taken.push(y);
            }
        }
    }

    /** @returns {number} Where they end. */
    drawStrips() {
        let top = this.y(0) + 5;
        const strip = (label, style, stretches) => {
            if (stretches.length === 0) return;
            const box = ([start, end]) =>
                `M${start} ${top}h${Math.max(1, end - start)}v${Plot.STRIP_HEIGHT - 3}H${start}Z`;
            // Loops are drawn one by one, so that nested ones come out darker.
            const paths = style === "loop" ? stretches.map(box) : [stretches.map(box).join("")];
            paths.forEach(d => this.add("path", { d, class: style }));
            this.add("text", { x: Plot.MARGINS.left - 8, y: top + 8, class: "end" }, label);
            top += Plot.STRIP_HEIGHT;
        };
        for (const [work, label] of Object.entries(Plot.STRIPS)) {
            const marked = this.columns.filter(column => column.rows.some(row => row[WORK] === work));
            strip(
                label,
                work,
                marked.map(column => [column.start, column.end]),
            );
        }
        strip(
            "loops",
            "loop",
            this.code.loops.map(loop => [this.x(loop.rows.start), this.x(loop.rows.end)]),
        );
        return top;
    }

    drawPeak() {
        const { peak, demand, rows } = this.code;
        const [x, y] = [this.x(peak.row + 0.5), this.y(demand)];
        const side = peak.row > rows.length * 0.85 ? "end" : peak.row < rows.length * 0.15 ? "" : "middle";
        this.add("circle", { cx: x, cy: y, r: 3.5, class: "peak" });
        const label = `peak ${demand}${peak.line ? ` at ${lineName(peak.line)}` : ""}`;
        this.add("text", { x, y: y - 8, class: `peak ${side}` }, label);
    }
}
