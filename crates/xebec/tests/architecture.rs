//! Holds the crates to the direction of dependencies in `docs/architecture.md`.

use std::collections::{BTreeSet, HashMap};
use std::process::Command;

use serde_json::Value;

const ARCHITECTURE: &str = include_str!("../../../docs/architecture.md");

/// For each crate in the table, all those that it may use.
fn allowed() -> HashMap<&'static str, BTreeSet<&'static str>> {
    let names = |cell: &'static str| cell.split('`').skip(1).step_by(2);
    let rows = ARCHITECTURE.lines().skip_while(|line| !line.starts_with("| Crate | May use")).skip(2);
    let mut allowed: HashMap<_, BTreeSet<_>> = HashMap::new();
    for row in rows.take_while(|line| line.starts_with('|')) {
        let cells: Vec<&str> = row.split('|').collect();
        let used: BTreeSet<_> = names(cells[2]).flat_map(|name| allowed[name].iter().copied().chain([name])).collect();
        allowed.extend(names(cells[1]).map(|name| (name, used.clone())));
    }
    allowed
}

/// The folder of a package or a dependency, if it is one of ours.
fn folder(package: &Value) -> Option<&str> {
    let name = package["name"].as_str()?;
    name.strip_prefix("xebec-").or((name == "xebec").then_some(name))
}

#[test]
fn dependencies_point_the_documented_way() {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(root).output().unwrap();
    let workspace: Value = serde_json::from_slice(&output.stdout).unwrap();
    let (allowed, product) = (allowed(), workspace["workspace_default_members"].as_array().unwrap());
    assert_eq!(allowed.len(), product.len(), "the table lists the product's crates");
    for package in workspace["packages"].as_array().unwrap().iter().filter(|package| product.contains(&package["id"])) {
        let user = folder(package).unwrap();
        let dependencies = package["dependencies"].as_array().unwrap();
        for used in dependencies.iter().filter(|dependency| dependency["kind"] != "dev").filter_map(folder) {
            assert!(allowed[user].contains(used), "`{user}` may not use `{used}`");
        }
    }
}
