// A function's source beside its instructions. Picking a row of one side shows its rows on the other.

/** A predicate, an opcode, its lanes, its operands, its options, and what a message does. */
const INSTRUCTION = /^(\(\S+\) )?(\S+) ?(\(\d+\|M\d+\))? ?(.*?)(?: \{(.*)\})?(?: \/\/ (.*))?$/;
/** The works that are named beside an instruction. */
const TAGGED = ["spill", "fill", "save", "diverges"];

/** @type {(text: string) => Record<string, string>} A message's meaning stands in for its two descriptors. */
function instructionParts(text) {
    const [, predicate = "", opcode, lanes = "", all, options = "", meaning = ""] = text.match(INSTRUCTION);
    const operands = meaning ? all.split(" ").slice(0, -2).join(" ") : all;
    const waits = options
        .split(",")
        .filter(option => option !== "Compacted")
        .join();
    return { predicate, opcode, lanes, operands, meaning, waits: waits && `{${waits}}` };
}

class CodeView {
    /**
     * @param {Code} code
     * @param {(row: number) => void} onPick
     */
    constructor(code, onPick) {
        Object.assign(this, { code, onPick, row: 0, line: null, file: null });
        /** @type {Map<string, Tally>} */
        this.tallies = new Map(code.lines.map(([line, tally]) => [String(line), tally]));
        this.rowAt = new Map(code.rows.map((row, index) => [row[OFFSET], index]));
        this.labels = new Set(code.rows.flatMap(row => page.texts[row[TEXT]].match(/\bL\d+\b/g) ?? []));
        this.source = new LongList(index => this.sourceRow(index));
        this.assembly = new LongList(index => this.assemblyRow(index));
        this.assembly.setCount(code.rows.length);

        const files = [...new Set(code.lines.map(([line]) => line[0]))];
        const option = file => {
            const path = page.files[file].path ?? page.files[file].name;
            // The end of a long path tells most.
            return having(element("option", path.replace(/^(.*)\/(.+)$/, "$2 in $1/")), { value: file });
        };
        this.files = having(element("select", ...files.map(option)), { ariaLabel: "Source file" });
        this.files.onchange = () => this.pickLine(code.lines.find(([line]) => line[0] === Number(this.files.value))[0]);
        this.missing = element("span.missing");
        this.status = element("span");
        const steps = [
            ["previous", -1],
            ["next", 1],
        ].map(([label, by]) => link(label, () => this.step(by)));
        this.steps = element("span.steps", ...steps);
        const titles = ["offset", "place", "live"].map(style =>
            element(`span.${style}`, style.replace("place", "line")),
        );
        const header = element("header", element("span.row", ...titles), this.status, this.steps);
        const assembly = element("div.assembly", header, this.assembly.element);
        const source = element("div.source", element("header", this.files, this.missing), this.source.element);
        this.element = element("div.panes", files.length > 0 && source, assembly);
    }

    /** @param {number} row */
    pickRow(row) {
        this.row = row;
        this.line = this.code.rows[row][LINE];
        this.show();
    }

    /** @param {Line} line */
    pickLine(line) {
        const row = this.code.rows.findIndex(row => isSameLine(row[LINE], line));
        this.row = row < 0 ? this.row : row;
        this.line = line;
        this.show();
    }

    /** @param {number} by Goes on or back to the picked line's next stretch of instructions. */
    step(by) {
        const { rows } = this.code;
        const starts = index =>
            isSameLine(rows[index][LINE], this.line) && !isSameLine(rows[index - 1]?.[LINE], this.line);
        for (let distance = 1; distance <= rows.length; distance++) {
            const index = (this.row + by * distance + rows.length) % rows.length;
            if (starts(index)) return this.pickRow(index);
        }
    }

    show() {
        const file = this.line?.[0] ?? this.file ?? this.code.lines[0]?.[0][0] ?? null;
        if (file !== this.file) this.open(file);
        if (this.line) this.source.reveal(this.numbers ? this.numbers.indexOf(this.line[1]) : this.line[1] - 1);
        this.assembly.reveal(this.row);
        [this.source, this.assembly].forEach(list => list.draw());
        const count = this.tallies.get(String(this.line))?.instructions ?? 0;
        const instructions = some(count, "instruction");
        this.status.textContent = this.line ? `${instructions} from ${lineName(this.line)}` : "";
        this.steps.hidden = count < 2;
        this.onPick(this.row);
    }

    /** @param {number} file Without its text, only the lines that have code are listed. */
    open(file) {
        const { path, lines } = page.files[file];
        const own = this.code.lines
            .filter(([line]) => line[0] === file)
            .map(([line]) => line[1])
            .sort((a, b) => a - b);
        const isShort = own.at(-1) > lines.length;
        this.file = this.files.value = file;
        this.numbers = isShort ? own : null;
        this.source.setCount(isShort ? own.length : lines.length);
        this.missing.textContent = path === null ? "was not found" : isShort ? "has changed since it was compiled" : "";
    }

    /** @type {(index: number) => HTMLElement} */
    sourceRow(index) {
        const line = [this.file, this.numbers?.[index] ?? index + 1];
        const tally = this.tallies.get(String(line));
        const count = element(`span.count.${tally?.spills ? "spills" : ""}`, tally ? tally.instructions : "");
        count.style.setProperty(
            "--part",
            `${tally ? (100 * tally.instructions) / this.code.lines[0][1].instructions : 0}%`,
        );
        const text = element("span.text", page.files[this.file].lines[line[1] - 1] ?? "");
        const style = `${tally ? "code" : ""}.${isSameLine(line, this.line) ? "picked" : ""}`;
        const row = element(`div.row.${style}`, count, element("span.place", String(line[1])), text);
        return having(row, { onclick: () => tally && getSelection().isCollapsed && this.pickLine(line) });
    }

    /** @type {(index: number) => HTMLElement} */
    assemblyRow(index) {
        const [offset, text, line, work, , live] = this.code.rows[index];
        const { predicate, opcode, lanes, operands, meaning, waits } = instructionParts(page.texts[text]);
        const isLabel = this.labels.has(`L${offset}`);
        const style = `${isSameLine(line, this.line) ? "related" : ""}.${index === this.row ? "picked" : ""}`;
        const words = operands.split(/\b(L\d+)\b/).map((part, at) => (at % 2 ? this.jump(part) : part));
        const row = element(
            `div.row.code.${style}.${work}`,
            element(`span.offset.${isLabel ? "label" : ""}`, isLabel ? `L${offset}` : offsetName(offset)),
            having(element("span.place", line ? String(line[1]) : ""), { title: lineName(line) }),
            having(element(`span.live.${live > this.code.budget ? "over" : ""}`, live), { title: "live values" }),
            element("span.predicate", predicate),
            element("span.opcode", opcode),
            element("span.lanes", lanes),
            having(element("span.text", ...words), { title: page.texts[text] }),
            TAGGED.includes(work) && element("span.tag", work),
            meaning !== "" && element("span.meaning", meaning),
            element("span.waits", waits),
        );
        row.onclick = event => event.target.tagName !== "BUTTON" && getSelection().isCollapsed && this.pickRow(index);
        return row;
    }

    /** @type {(label: string) => Child} */
    jump(label) {
        const target = this.rowAt.get(Number(label.slice(1)));
        return target === undefined ? label : link(label, () => this.pickRow(target));
    }
}
