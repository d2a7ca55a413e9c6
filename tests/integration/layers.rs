//! Imports point one way.

use regex::Regex;

/// From the top. A folder may use those of the rows below its own.
const LAYERS: [&str; 9] =
    ["cli", "mcp serve tui", "present", "runtime", "ops", "harness", "forge git store tmux", "sys", "model"];

#[test]
fn no_module_uses_one_above_it_or_beside_it() {
    let depth = |folder: &str| LAYERS.iter().position(|row| row.split(' ').any(|name| name == folder));
    let (source, paths) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/src"), Regex::new(r"crate::(\{[^;]*|[a-z]+)").unwrap());
    let (mut uses, mut faults) = (0, Vec::new());
    for file in
        walkdir::WalkDir::new(source).min_depth(2).into_iter().map(Result::unwrap).filter(|one| one.path().is_file())
    {
        let path = file.path().strip_prefix(source).unwrap();
        let (own, text) =
            (path.iter().next().unwrap().to_str().unwrap(), std::fs::read_to_string(file.path()).unwrap());
        assert!(depth(own).is_some(), "{own} is in no layer");
        let words = paths.find_iter(&text).flat_map(|found| found.as_str().split(|c: char| !c.is_ascii_lowercase()));
        for used in words.filter(|word| *word != own && depth(word).is_some()) {
            uses += 1;
            faults.extend((depth(used) <= depth(own)).then(|| format!("{} uses {used}", path.display())));
        }
    }
    assert!(faults.is_empty() && uses > 1000, "of {uses} uses: {faults:#?}");
}
