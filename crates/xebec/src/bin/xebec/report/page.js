// The list of kernels, and the page of the one that is chosen.

/** Tables of lines and of values end after so many rows. */
const MAX_TABLE_ROWS = 200;
/** A list of more kernels than this can be filtered. */
const SHORT_LIST = 12;

/** What is drawn of the chosen function. @type {{index: number, plot: Plot, view: CodeView}} */
let shown;

/** @type {(kernel: Kernel) => number} */
const spillBytes = kernel => kernel.functions.reduce((most, code) => Math.max(most, code.spill_bytes), 0);
/** @type {(kernel: Kernel) => number} */
const instructionCount = kernel => kernel.functions.reduce((sum, code) => sum + code.rows.length, 0);
/** @type {<T>(items: T[], size: (item: T) => number) => number} The first of the largest. */
const indexOfLargest = (items, size) =>
    items.reduce((best, item, index) => (size(item) > size(items[best]) ? index : best), 0);

/** @type {(line: ?Line) => Child} */
function lineLink(line) {
    return line ? link(lineName(line), () => goTo(null, line)) : element("span.quiet", "no line");
}

/** @type {(line: ?Line) => HTMLElement} */
function textCell(line) {
    return having(element("td.wide", element("code", lineText(line))), { title: lineText(line) });
}

/** @type {(row: ?number, line: ?Line) => void} */
function goTo(row, line) {
    if (row === null) shown.view.pickLine(line);
    else shown.view.pickRow(row);
    document.getElementById("code").scrollIntoView({ block: "nearest" });
}

/** @type {(kernel: Kernel) => HTMLElement} */
function findings(kernel) {
    const sentence = ({ label, function: index, row, line }) => {
        const follow = () => {
            if (index !== shown.index) showFunction(kernel, index);
            goTo(row, line);
        };
        const place = line ? lineName(line) : offsetName(kernel.functions[index].rows[row][OFFSET]);
        return [` ${label} `, link(place, follow), "."];
    };
    const item = ({ level, title, text, links }) => {
        const words = text.split("`").map((part, index) => (index % 2 ? element("code", part) : part));
        return element(`div.${level}`, element("dt", title), element("dd", ...words, ...links.flatMap(sentence)));
    };
    return having(element("dl", ...kernel.findings.map(item)), { id: "findings" });
}

/** @type {(demand: number, budget: number) => HTMLElement} The budget is at the bar's middle mark. */
function meter(demand, budget) {
    const bar = element(`span.${demand > budget ? "over" : "demand"}`);
    bar.style.width = `${Math.min(100, (50 * demand) / Math.max(budget, 1))}%`;
    return element("td", element("div.meter", bar));
}

/** @type {(kernel: Kernel) => Child} */
function widths(kernel) {
    const isEstimate = kernel.trials.some(trial => trial.estimated_for !== null);
    const row = trial => {
        const { registers, simd, demand, budget, obstacle, is_chosen } = trial;
        const isOver = demand > budget;
        const where = isOver && isEstimate ? [" in ", element("code", trial.estimated_for)] : [];
        const remark = is_chosen ? "; chosen" : obstacle && !isOver ? `; ${obstacle}` : "";
        const outcome = element("td.words", isOver ? `${demand - budget} over` : "fits", ...where, remark);
        const figures = [registers, simd, demand, budget].map(figure => element("td.number", figure));
        const style = is_chosen ? "picked" : obstacle ? "quiet" : "";
        const others = isEstimate ? "" : `; uniforms and private arrays take ${trial.other_registers}`;
        const title = `A value takes ${trial.value_registers} of the registers${others}`;
        return having(element(`tr.${style}`, ...figures, meter(demand, budget), outcome), { title });
    };
    const columns = ["#Registers", "#SIMD", "#Needed", "#Fit", "", "Outcome"];
    const note = isEstimate ? "estimated, for the function with least room" : "the widest that fits is taken";
    return (
        kernel.trials.length > 0 &&
        section("widths", "Width and registers", note, table(columns, kernel.trials.map(row)))
    );
}

/** @type {(kernel: Kernel) => HTMLElement} */
function callGroup(kernel) {
    const row = (code, index) => {
        const callees = [...code.callees, ...(code.calls_by_pointer ? ["(through a pointer)"] : [])].join(", ");
        return element(
            "tr",
            element(
                "td.name",
                link(element("code", code.name), () => showFunction(kernel, index)),
            ),
            element("td", code.role),
            element("td.number", code.simd),
            element("td.number", code.rows.length),
            element("td.number", code.demand),
            element("td.number", code.budget),
            countCell(code.spill_bytes, "spills"),
            having(element("td.wide", element("code", callees)), { title: callees }),
        );
    };
    const columns = ["Function", "Kind", "#SIMD", "#Instructions", "#Needed", "#Fit", "#Spilled bytes", "Calls"];
    return section(
        "calls",
        "Call group",
        "choose a function to see it below",
        table(columns, kernel.functions.map(row)),
    );
}

/** @type {(code: Code) => HTMLElement} */
function peakValues({ peak, demand, spill_bytes }) {
    const row = ({ count, spilled, origin, made, read }) =>
        element(
            "tr",
            element("td.number", count),
            spill_bytes > 0 && countCell(spilled, "spills"),
            element("td", origin),
            element("td", lineLink(made)),
            textCell(made),
            element(
                "td",
                read.length > 0 && lineLink(read[0]),
                read.length > 1 && element("span.quiet", ` +${read.length - 1}`),
            ),
        );
    const columns = ["#Values", ...(spill_bytes > 0 ? ["#Spilled"] : []), "Kind", "Made at", "", "Read next at"];
    const place = link(peak.line ? lineName(peak.line) : "the peak", () => goTo(peak.row, null));
    const note = element("span", some(demand, "value"), " at ", place, "; a value is a dword in every lane");
    return section("peak", "Live at the peak", note, table(columns, peak.groups.slice(0, MAX_TABLE_ROWS).map(row)));
}

/** @type {(tally: Tally) => HTMLElement[]} */
function tallyCells({ instructions, accesses, spills }) {
    return [countCell(instructions), countCell(accesses), countCell(spills, "spills")];
}

const TALLY_COLUMNS = ["#Instructions", "#Memory", "#Spill code"];

/** @type {(code: Code) => Child} */
function loops(code) {
    const row = ({ rows, line, diverges, nesting, tally }) =>
        element(
            "tr",
            element(
                "td",
                "\u2003".repeat(Math.min(nesting, 8)),
                link(lineName(line), () => goTo(rows.start, null)),
            ),
            textCell(line),
            ...tallyCells(tally),
            element("td", diverges ? "apart" : "together"),
        );
    const columns = ["Loop", "", ...TALLY_COLUMNS, "Lanes exit"];
    return (
        code.loops.length > 0 &&
        section("loops", "Loops", "those left after unrolling", table(columns, code.loops.map(row)))
    );
}

/** @type {(code: Code) => Child} */
function largestLines(code) {
    const row = ([line, tally]) => {
        return element(
            "tr",
            element("td", lineLink(line)),
            textCell(line),
            ...tallyCells(tally),
            countCell(tally.depth),
        );
    };
    const rows = table(["Line", "", ...TALLY_COLUMNS, "#In loops"], code.lines.slice(0, MAX_TABLE_ROWS).map(row));
    return code.lines.length > 0 && section("lines", "Largest lines", "counted in the code, not as it runs", rows);
}

/** @type {(kernel: Kernel, index: number) => void} */
function showFunction(kernel, index) {
    const code = kernel.functions[index];
    const isOther = trial => !trial.is_chosen && trial.registers === kernel.registers && trial.estimated_for === null;
    const plot = new Plot(code, kernel.trials.filter(isOther), row => view.pickRow(row));
    const view = new CodeView(code, row => plot.mark(row));
    const whose = kernel.functions.length > 1 && element("code", code.name);
    const hint =
        code.lines.length > 0
            ? "click a line, an instruction or the plot"
            : page.files.length > 0
              ? "this function has no source lines"
              : "the input has no source lines: make it with -g or -gline-tables-only to see them";
    document
        .getElementById("function")
        .replaceChildren(
            element("div.pair", widths(kernel), peakValues(code)),
            section("pressure", "Register pressure", whose, plot.element),
            section("code", "Source and assembly", hint, view.element),
            element("div.pair", largestLines(code), loops(code)),
        );
    document.querySelectorAll("#calls tbody tr").forEach((row, at) => row.classList.toggle("picked", at === index));
    shown = { index, plot, view };
    plot.draw();
    view.pickRow(code.peak.row);
}

/** @param {number} index */
function showKernel(index) {
    const kernel = page.kernels[index];
    const { name, parameters, functions } = kernel;
    const hasCalls = functions.length > 1 || functions[0].calls_by_pointer || kernel.trials.length === 0;
    const size = `${localised(instructionCount(kernel))} instructions${hasCalls ? "" : " · no calls"}`;
    document
        .querySelector("main")
        .replaceChildren(
            element(
                "article",
                element("h1", element("code", name), element("small", size)),
                parameters.length > 0 && element("p.parameters", element("code", parameters.join(", "))),
                findings(kernel),
                hasCalls && callGroup(kernel),
                having(element("div"), { id: "function" }),
                element(
                    "footer",
                    "All of this is read from the code, and none was measured on a GPU. ",
                    element("code", "xebec run --stats"),
                    " estimates the cycles of a launch.",
                ),
            ),
        );
    document.querySelectorAll("nav a").forEach((item, at) => item.classList.toggle("picked", at === index));
    showFunction(
        kernel,
        indexOfLargest(functions, code => code.spill_bytes),
    );
}

/** @type {(kernel: Kernel) => string} */
const fragment = kernel => `#/${encodeURIComponent(kernel.name)}`;

/** The kernel that the address names, or else the one that spills most. */
function showAddressed() {
    const named = page.kernels.findIndex(kernel => new URL(fragment(kernel), location.href).hash === location.hash);
    showKernel(named >= 0 ? named : indexOfLargest(page.kernels, spillBytes));
}

function listKernels() {
    const item = (kernel, index) => {
        const spills = spillBytes(kernel) > 0 && element("b.spills", "spills ", spillBytes(kernel), " B");
        const facts = element(
            "small",
            element("span", `SIMD${kernel.simd} · `, instructionCount(kernel), " instr."),
            spills,
        );
        const properties = { href: fragment(kernel), title: kernel.name, onclick: () => showKernel(index) };
        return having(element("a", element("code", kernel.name), facts), properties);
    };
    const items = page.kernels.map(item);
    const filter = having(element("input"), { type: "search", placeholder: "Filter by name, or “spills”" });
    filter.oninput = () =>
        items.forEach(item => (item.hidden = !item.textContent.toLowerCase().includes(filter.value.toLowerCase())));
    const spilling = page.kernels.filter(spillBytes).length;
    const count = some(items.length, "kernel") + (spilling > 0 ? `, ${spilling} with spills` : "");
    const list = element("div.kernels");
    items.forEach(item => list.append(item));
    const heading = element(
        "header",
        element("b", page.title),
        element("small", page.subtitle),
        element("small", count),
    );
    document.querySelector("nav").append(element("div", heading, items.length > SHORT_LIST && filter), list);
}

document.title = `${page.title} – Xebec report`;
listKernels();
if (page.kernels.length > 0) {
    showAddressed();
    document.querySelector("nav a.picked").scrollIntoView({ block: "nearest" });
    onhashchange = () => document.querySelector("nav a.picked").hash !== location.hash && showAddressed();
    onresize = () => shown.plot.draw();
} else {
    document.querySelector("main").append(element("p", "The program has no kernel."));
}
