//! Opens a page from a local file in headless Chromium.

use std::os::unix::fs::MetadataExt;

use crate::process::Workspace;
use crate::{Failure, Result, Tool};

/// Besides the first two, these keep the browser from reaching for the network by itself.
const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

/// Runs the body of a JavaScript function after the page's own scripts, and gives what it returns as JSON. An exception
/// is a failure, in an event's handler too. Needs [`Tool::Chromium`].
pub fn evaluate(page: &str, body: &str) -> Result<String> {
    // The answer replaces the document, as its bytes in decimal, which the browser prints without escaping them.
    let script = format!(
        "<script>{{
            let fault, answer;
            addEventListener('error', event => fault ??= event.error);
            try {{ answer = JSON.stringify((() => {{ {body} }})()); }} catch (error) {{ fault ??= error; }}
            const bytes = new TextEncoder().encode(fault ? `!${{fault.stack}}` : answer);
            document.documentElement.replaceChildren(`[${{bytes.join(' ')}}]`);
        }}</script>"
    );
    let workspace = Workspace::with("page.html", format!("{page}{script}"))?;
    let mut command = Tool::Chromium.command()?;
    command.args(FLAGS).args(["--user-data-dir=profile", "--window-size=1440,1000", "--dump-dom"]);
    // Chromium does not start as root with its sandbox. We own the folder that we just made.
    command.args((workspace.0.path().metadata()?.uid() == 0).then_some("--no-sandbox"));
    let dom = workspace.run(command.arg(workspace.0.path().join("page.html")))?;
    let numbers = dom.split_once('[').and_then(|(_, rest)| rest.split_once(']'));
    let bytes = numbers.and_then(|(numbers, _)| numbers.split(' ').map(|number| number.parse().ok()).collect());
    let answer = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
    let answer = answer.ok_or_else(|| Failure(format!("the script did not run:\n{dom:.2000}")))?;
    match answer.strip_prefix('!') {
        Some(fault) => Err(Failure(fault.into())),
        None => Ok(answer),
    }
}
