//! `xebec report`, as a browser shows it.

use serde_json::{Value, json};
use xebec_witness::{chromium, require};

use crate::folder::Folder;
use crate::spills::crowded;

/// What the scripts below have at hand.
const HELPERS: &str = "
    const all = selector => [...document.querySelectorAll(selector)];
    const texts = selector => all(selector).map(each => each.textContent);
    const cells = id => all(`#${id} tbody tr`).map(row => [...row.cells].map(cell => cell.textContent));
    const findings = () => Object.fromEntries(all('#findings > div').map(item => [...item.children].map(it => it.textContent)));
    const click = (selector, text) => all(selector).find(each => each.textContent.includes(text)).click();
    const isInView = (item, list) => {
        const [inner, outer] = [item, list].map(each => document.querySelector(each).getBoundingClientRect());
        return inner.top >= outer.top && inner.bottom <= outer.bottom;
    };
";

fn browse(folder: &Folder, arguments: &str, script: &str) -> Value {
    folder.succeed(&format!("report {arguments} -o page.html"));
    let page = String::from_utf8(folder.read("page.html")).unwrap();
    serde_json::from_str(&chromium::evaluate(&page, &format!("{HELPERS}{script}")).unwrap()).unwrap()
}

fn inspect(folder: &Folder, arguments: &str) -> Value {
    folder.succeed(&format!("build {arguments} -o built.zebin"));
    serde_json::from_str::<Value>(&folder.succeed("inspect built.zebin --json")).unwrap()["kernels"].take()
}

fn number(value: &Value) -> u64 {
    value.as_str().unwrap().replace(',', "").parse().unwrap()
}

#[track_caller]
fn assert_has(text: &Value, words: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(words)), "{text} lacks {words}");
}

#[test]
fn a_small_kernel_has_its_source_beside_its_code() {
    require!(Clang, Chromium);
    let folder = Folder::new();
    let seen = browse(
        &folder,
        "collatz.cl",
        "const seen = {findings: findings(), size: texts('h1 small')[0], loops: cells('loops'), widths: cells('widths')};
        click('.source .row', 'steps[');
        seen.stored = texts('.assembly .related').join();
        click('.assembly .row', 'goto');
        seen.branch = texts('.source .picked')[0];
        const [source, assembly] = all('.list').map(list => list.getBoundingClientRect());
        seen.isBeside = source.right <= assembly.left && source.top === assembly.top && source.width > 300;
        seen.curve = document.querySelector('svg .demand').getBBox().height;
        seen.requests = performance.getEntriesByType('resource').length;
        return seen;",
    );
    let built = &inspect(&folder, "collatz.cl")[0];
    assert_eq!(seen["size"], format!("{} instructions · no calls", built["instructions"]));
    assert_has(&seen["findings"]["SIMD32"], "the widest");
    assert_has(&seen["findings"]["No spills"], "in registers");
    assert_has(&seen["findings"]["Divergence"], "1 loop");
    assert_eq!(seen["widths"][2][5], "fits; chosen");
    assert_eq!([&seen["loops"][0][0], &seen["loops"][0][5]], ["line 5", "apart"]);
    assert_has(&seen["stored"], "store.ugm");
    assert_has(&seen["branch"], "for (");
    assert!(seen["isBeside"] == true && seen["curve"].as_f64().unwrap() > 10.0 && seen["requests"] == 0, "{seen}");
}

#[test]
fn a_spill_is_traced_to_its_values() {
    require!(Clang, Chromium);
    let folder = Folder::new();
    let parts = [("kernel void light", 40), ("kernel void heavy", 150), ("__attribute__((noinline)) void helper", 130)];
    let caller = "kernel void calls(global float *p, int n) { helper(p, p, n); helper(p + 1, p, n); }\n";
    folder.write("k.cl", parts.map(|(head, count)| crowded(head, count)).concat() + caller);
    let seen = browse(
        &folder,
        "k.cl",
        "const kernel = () => ({name: texts('h1 code')[0], findings: findings(), widths: cells('widths'),
            peak: cells('peak'), calls: cells('calls'), shown: texts('#calls .picked .name')[0],
            over: document.querySelector('svg .over').getBBox().height, strips: all('svg .spill, svg .fill').length});
        const heavy = kernel();
        click('#peak tbody button', 'line 21');
        heavy.source = texts('.source .picked')[0];
        heavy.isInView = isInView('.source .picked', '.source .list');
        heavy.tags = {spill: 0, fill: 0};
        shown.view.code.rows.forEach((_, index) => {
            const row = shown.view.assemblyRow(index), tag = row.querySelector('.tag')?.textContent;
            if (row.textContent.includes('.ss')) heavy.tags[row.textContent.includes({spill: 'store', fill: 'load'}[tag]) && tag]++;
        });
        click('nav a', 'light');
        const light = kernel();
        click('nav a', 'calls');
        return {heavy, light, calls: kernel()};",
    );
    let (heavy, light, calls) = (&seen["heavy"], &seen["light"], &seen["calls"]);
    let built = inspect(&folder, "k.cl");
    assert_eq!(heavy["name"], "heavy", "the page opens at the kernel that spills most");
    let finding = &heavy["findings"][format!("Spills {} bytes", built[1]["spill_bytes"])];
    let (demand, budget) = (number(&heavy["widths"][0][2]), number(&heavy["widths"][0][3]));
    assert_has(finding, &format!("{demand} values are live at once, and {budget} fit at SIMD8"));
    assert_has(finding, "-cl-intel-256-GRF-per-thread");
    assert_has(finding, "of its values are made at line 21.");
    assert_has(finding, &format!("{} stores and {} loads", heavy["tags"]["spill"], heavy["tags"]["fill"]));
    assert_eq!(heavy["tags"].as_object().unwrap().len(), 2, "every message to scratch memory is tagged");
    let groups = heavy["peak"].as_array().unwrap();
    assert_eq!(groups.iter().map(|group| number(&group[0])).sum::<u64>(), demand);
    let sums: u64 = groups.iter().filter(|group| group[3] == "line 21").map(|group| number(&group[0])).sum();
    assert_eq!((sums, &groups[0][4]), (150, &json!("sums[k] = sums[k] * x + k;")));
    assert_has(&heavy["source"], "sums[k] * x");
    assert!(heavy["isInView"] == true && heavy["strips"] == 2 && heavy["over"].as_f64().unwrap() > 10.0, "{heavy}");

    // The table is right about each width that was not chosen.
    assert_has(&light["findings"]["SIMD16"], "SIMD32 would spill");
    assert_eq!(light["over"], 0);
    folder.write("light.cl", crowded("kernel void light", 40));
    for row in light["widths"].as_array().unwrap() {
        let flags = format!("--simd {} --options=-cl-intel-{}-GRF-per-thread", number(&row[1]), number(&row[0]));
        let spills = inspect(&folder, &format!("light.cl {flags}"))[0]["spill_bytes"] != 0;
        assert_eq!(spills, number(&row[2]) > number(&row[3]), "{row}");
    }

    let functions: Vec<_> = calls["calls"].as_array().unwrap().iter().map(|row| [&row[0], &row[1], &row[7]]).collect();
    assert_eq!(functions, [["calls", "kernel", "helper"], ["helper", "subroutine", ""]]);
    assert_eq!([&calls["shown"], &calls["peak"][0][3]], ["helper", "line 35"]);
}

#[test]
fn other_costs_are_named() {
    require!(Clang, Chromium);
    let folder = Folder::new();
    let source = "
        __attribute__((reqd_work_group_size(32, 1, 1))) kernel void tiled(global uint *p) {
            local uint tile[8192];
            tile[p[0]] = p[1];
            barrier(CLK_LOCAL_MEM_FENCE);
            p[get_global_id(0)] = tile[get_local_id(0)];
        }
        kernel void counted(global uint *p, int n) {
            uint bins[200] = {0};
            for (int i = get_global_id(0); i < n; i++) bins[p[i] % 200]++;
            p[get_global_id(0)] = bins[n];
        }
        kernel void precise(global double *p) { p[get_global_id(0)] = exp(p[get_global_id(0)]); }\n";
    let required = crowded("__attribute__((intel_reqd_sub_group_size(32))) kernel void wide", 40);
    folder.write("k.cl", source.to_owned() + &required);
    let seen = browse(&folder, "k.cl", "return all('nav a').map(item => (item.click(), findings()));");
    assert_has(&seen[0]["Local memory"], "at most 4 work-groups: 4 of its 128 threads");
    assert_has(&seen[1]["Private memory"], "800 bytes");
    assert_has(&seen[2]["double"], "dg2 has no arithmetic for it");
    assert_has(&seen[3]["SIMD32"], "intel_reqd_sub_group_size");
    assert!(seen[3].to_string().contains("At SIMD16, "), "{}", seen[3]);
}

#[test]
fn names_and_source_stay_text() {
    require!(Chromium);
    let folder = Folder::new();
    let name = "<img src=x onerror=alert(1)> & `'#%";
    let line = "</script><!-- <script>document.title = 'taken'</script> &amp; {data} \u{2028} ]]>";
    let text = format!(
        r#"define spir_kernel void @"{name}"(ptr addrspace(1) %"<b>") {{
            store i32 1, ptr addrspace(1) %"<b>", !dbg !DILocation(line: 2, scope: !0)
            store volatile i32 2, ptr addrspace(1) %"<b>", !dbg !DILocation(line: 7, scope: !1)
            ret void
        }}
        !0 = distinct !DISubprogram(file: !DIFile(filename: "<i>.cl", directory: ""))
        !1 = distinct !DISubprogram(file: !DIFile(filename: "missing.cl", directory: ""))"#
    );
    folder.write("<u>.ll", text);
    folder.write("<i>.cl", [b"\xef\xbb\xbf// caf\xe9\r\n", line.as_bytes(), b"\r\n"].concat());
    let seen = browse(
        &folder,
        "<u>.ll",
        "click('#lines button', '<i>');
        const seen = {title: document.title, names: texts('h1 code, nav a code'), source: texts('.source .text')};
        click('#lines button', 'missing');
        return {...seen, missing: [texts('.missing'), texts('.source .place')], strays: all('img, u, main b, td i').length};",
    );
    let expected = json!({
        "title": "<u>.ll – Xebec report",
        "names": [name, name],
        "source": ["// caf\u{fffd}", line],
        "missing": [["was not found"], ["7"]],
        "strays": 0,
    });
    assert_eq!(seen, expected);
}

#[test]
fn a_large_program_without_lines_draws_only_what_is_in_view() {
    require!(Chromium);
    let folder = Folder::new();
    let kernel = |name: String, length: u32| {
        let steps: String = (0..length).map(|at| format!("%v{} = udiv i32 %v{at}, %id\n", at + 1)).collect();
        format!(
            "define spir_kernel void @{name}(ptr addrspace(1) %p, i32 %v0) {{
                %id = atomicrmw xchg ptr addrspace(1) %p, i32 1 monotonic
                {steps} store i32 %v{length}, ptr addrspace(1) %p
                ret void
            }}\n"
        )
    };
    let small: String = (0..200).map(|index| kernel(format!("small{index}"), 0)).collect();
    folder.write("many.ll", kernel("large".into(), 400) + &small);
    let seen = browse(
        &folder,
        "many.ll",
        "const picture = document.querySelector('svg'), box = picture.getBoundingClientRect();
        picture.dispatchEvent(new MouseEvent('click', {clientX: box.right, clientY: box.top}));
        const seen = {size: texts('h1 small')[0], note: texts('#code small')[0], last: texts('.assembly .picked')[0],
            isInView: isInView('.assembly .picked', '.assembly .list'), elements: all('main *').length};
        Object.assign(document.querySelector('nav input'), {value: 'SMALL19'}).dispatchEvent(new Event('input'));
        seen.found = all('nav a').filter(item => item.offsetHeight > 0).length;
        click('nav a', 'small199');
        return {...seen, chosen: texts('h1 code')[0]};",
    );
    let instructions: u64 = number(&seen["size"].as_str().unwrap().split(' ').next().into());
    assert!(instructions > 10_000 && seen["elements"].as_u64().unwrap() < 2000 && seen["isInView"] == true, "{seen}");
    assert_has(&seen["note"], "no source lines");
    assert_has(&seen["last"], "nop");
    assert_eq!((&seen["found"], &seen["chosen"]), (&json!(11), &json!("small199")));
}

#[test]
fn the_command_names_and_guards_its_output() {
    let folder = Folder::new();
    folder.succeed("report saxpy.spv");
    assert!(folder.read("saxpy.html") == folder.succeed("report saxpy.spv -o -").as_bytes());
    folder.succeed("build saxpy.spv");
    folder.fail("report saxpy.zebin", 1, "compiled binary");
    folder.fail("report saxpy.spv -o saxpy.spv", 2, "would be overwritten");
    folder.fail("report saxpy.spv -o nowhere/page.html", 1, "cannot write nowhere/page.html");
}
