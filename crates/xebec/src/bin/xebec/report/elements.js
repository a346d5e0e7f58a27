// The page's data, and ways to make elements. A string always becomes text, and never markup.

/**
 * These are the structs of the Rust files beside this one.
 * @typedef {[file: number, line: number]} Line
 * @typedef {[offset: number, text: number, line: ?Line, work: string, demand: number, live: number]} Row
 * @typedef {{instructions: number, accesses: number, spills: number, depth: number}} Tally
 * @typedef {{rows: {start: number, end: number}, line: ?Line, diverges: boolean, nesting: number, tally: Tally}} Loop
 * @typedef {{count: number, spilled: number, origin: string, made: ?Line, read: Line[]}} ValueGroup
 * @typedef {{name: string, role: string, callees: string[], calls_by_pointer: boolean, simd: number, demand: number,
 *     budget: number, spill_bytes: number, rows: Row[], loops: Loop[], lines: [Line, Tally][],
 *     peak: {row: number, line: ?Line, groups: ValueGroup[]}}} Code
 * @typedef {{registers: number, simd: number, demand: number, budget: number, value_registers: number,
 *     other_registers: ?number, estimated_for: ?string, is_chosen: boolean, obstacle: ?string}} Trial
 * @typedef {{label: string, function: number, row: ?number, line: ?Line}} Link
 * @typedef {{level: string, title: string, text: string, links: Link[]}} Finding
 * @typedef {{name: string, parameters: string[], simd: number, registers: number, findings: Finding[],
 *     trials: Trial[], functions: Code[]}} Kernel
 * @typedef {{name: string, path: ?string, lines: string[]}} SourceFile
 * @typedef {Node | string | number | null | false} Child
 */

/** @type {{title: string, subtitle: string, kernels: Kernel[], files: SourceFile[], texts: string[]}} */
const page = JSON.parse(document.getElementById("data").textContent);

/** The fields of a Row. */
const [OFFSET, TEXT, LINE, WORK, DEMAND, LIVE] = [0, 1, 2, 3, 4, 5];

/** @type {(name: string, ...children: Child[]) => HTMLElement} `name` is a tag, and then classes after dots. */
function element(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const made = document.createElement(tag);
    made.classList.add(...classes.filter(Boolean));
    made.append(...children.filter(child => child !== null && child !== false).map(localised));
    return made;
}

/** @type {(child: Child) => Node | string} */
function localised(child) {
    return typeof child === "number" ? child.toLocaleString("en") : child;
}

/** @type {(count: number, thing: string) => string} */
function some(count, thing) {
    return `${localised(count)} ${thing}${count === 1 ? "" : "s"}`;
}

/** @type {(made: HTMLElement, properties: object) => HTMLElement} */
const having = Object.assign;

/** @type {(label: Child, onclick: () => void) => HTMLElement} */
function link(label, onclick) {
    return having(element("button.link", label), { onclick });
}

/** @type {(id: string, title: string, note: Child, ...children: Child[]) => HTMLElement} */
function section(id, title, note, ...children) {
    return having(element("section", element("h2", title, element("small", note)), ...children), { id });
}

/** @type {(columns: string[], rows: HTMLElement[]) => HTMLElement} A title that starts with `#` is over numbers. */
function table(columns, rows) {
    const heading = title => (title.startsWith("#") ? element("th.number", title.slice(1)) : element("th", title));
    const body = element("tbody");
    rows.forEach(row => body.append(row));
    return element("div.table", element("table", element("thead", element("tr", ...columns.map(heading))), body));
}

/** @type {(count: number, style?: string) => HTMLElement} A zero is left out. */
function countCell(count, style = "") {
    return element(`td.number.${style}`, count > 0 && count);
}

/** @type {(line: ?Line) => string} The file is named if there are several. */
function lineName(line) {
    if (!line) return "no line";
    return page.files.length > 1 ? `${page.files[line[0]].name.split("/").at(-1)}:${line[1]}` : `line ${line[1]}`;
}

/** @type {(line: ?Line) => string} */
function lineText(line) {
    return (line && page.files[line[0]].lines[line[1] - 1]?.trim()) ?? "";
}

/** @type {(offset: number) => string} */
function offsetName(offset) {
    return `0x${offset.toString(16)}`;
}

/** @type {(one: ?Line, other: ?Line) => boolean} */
function isSameLine(one, other) {
    return Boolean(one && other) && one[0] === other[0] && one[1] === other[1];
}

/** A list of rows of one height, of which only those in view exist. */
class LongList {
    static ROW_HEIGHT = 18;
    static VISIBLE_ROWS = 28;

    /** @param {(index: number) => HTMLElement} makeRow */
    constructor(makeRow) {
        this.makeRow = makeRow;
        this.count = 0;
        this.rows = element("div.rows");
        this.whole = element("div", this.rows);
        this.element = having(element("div.list", this.whole), { tabIndex: 0, onscroll: () => this.draw() });
        this.element.style.height = `${LongList.VISIBLE_ROWS * LongList.ROW_HEIGHT}px`;
    }

    /** @param {number} count */
    setCount(count) {
        this.count = count;
        this.whole.style.height = `${count * LongList.ROW_HEIGHT}px`;
    }

    /** @param {number} index Brought to the middle, unless it is in view. */
    reveal(index) {
        const below = index - this.element.scrollTop / LongList.ROW_HEIGHT;
        if (below < 0 || below > LongList.VISIBLE_ROWS - 2) {
            this.element.scrollTop = (index - LongList.VISIBLE_ROWS / 2) * LongList.ROW_HEIGHT;
        }
    }

    draw() {
        const first = Math.max(0, Math.floor(this.element.scrollTop / LongList.ROW_HEIGHT) - LongList.VISIBLE_ROWS);
        const length = Math.min(3 * LongList.VISIBLE_ROWS, this.count - first);
        this.rows.style.top = `${first * LongList.ROW_HEIGHT}px`;
        this.rows.replaceChildren(...Array.from({ length }, (_, index) => this.makeRow(first + index)));
    }
}
