//! Stores of other tools, untidy in the ways that real ones are.

use serde_json::json;

use crate::support::Sandbox;

const FINGERPRINT: &str = "find old -printf '%p %T@ %s\\n' | sort";

/// Imports a fixture twice, and returns what the first time said.
fn imported(fixture: &str) -> (Sandbox, String) {
    let sandbox = Sandbox::project();
    sandbox.sh("", &format!("mkdir old; cp -R '{}/tests/fixtures/{fixture}' old/.pm", env!("CARGO_MANIFEST_DIR"))).ok();
    let (source, empty) = (sandbox.sh("", FINGERPRINT).ok(), sandbox.records());
    sandbox.pm("import ../old --dry-run").ok();
    assert_eq!(sandbox.records(), empty);
    let (said, after) = (sandbox.pm("import ../old").ok(), sandbox.records());
    assert!(sandbox.pm("import ../old/.pm").ok().starts_with("Imported 0 tasks, 0 decisions, 0 comments, 0 reports"));
    assert_eq!((sandbox.records(), sandbox.sh("", FINGERPRINT).ok()), (after, source));
    (sandbox, said)
}

#[test]
fn all_of_agent_pm_comes_over_or_is_listed() {
    let (sandbox, said) = imported("agent-pm");
    assert!(said.starts_with("Imported 7 tasks, 2 decisions, 2 comments, 1 report"), "{said}");
    for left in [
        "E003-broken.yaml:",
        "SHOP-E009-S001",
        "on_ice",
        "resolution_type",
        "cycle",
        "SHOP-E007",
        "vision",
        "agents/builder.yaml",
        "many",
        "several things",
    ] {
        assert!(said.contains(left), "no {left} in {said}");
    }
    assert_eq!(
        sandbox.each("status", "task list --all"),
        ["doing", "doing", "doing", "done", "todo", "triage", "dropped"]
    );
    let kept = sandbox.task("shop-e001-s001");
    assert_eq!(kept["description"], "It outlasts the visit.\n\nNotes: Ask about cookies");
    assert_eq!(
        [&kept["criteria"], &kept["points"], &kept["priority"]],
        [&json!(["It is there tomorrow", "Shows: the total"]), &json!(3), &json!("low")]
    );
    assert_eq!(sandbox.task("E001-S002")["depends_on"], json!([kept["id"], "SHOP-E009-S001"]));
    assert_eq!([&kept["comments"][0]["type"], &kept["comments"][0]["consolidated"]], [&json!("human"), &json!(true)]);
    let trail = sandbox.pm("task show SHOP-E001-S001").ok();
    for part in [
        "Keep carts in the database",
        "Began with the tests",
        "Decided: Merge carts",
        "Local storage (One device only)",
        "Left: Old carts",
    ] {
        assert!(trail.contains(part), "no {part} in {trail}");
    }
    assert_eq!(
        sandbox.pm("why --tags storage --json").json()[0]["superseded_by"]["title"],
        "Keep carts in the database"
    );
    assert!(sandbox.pm("decision show adr-002").ok().contains("Bad: A query on each page"));
    assert!(sandbox.pm("recap").ok().starts_with("# app (SHOP)\n\nSells tea."));

    sandbox.sh("app", "pm task rm E001-S002; pm task update SHOP-E001 --title Basket").ok();
    sandbox.write("old/.pm/epics/E003-broken.yaml", "\u{feff}id: E003\r\ntitle: Mended\r\n");
    assert!(sandbox.pm("import ../old").ok().starts_with("Imported 1 task,"));
    assert_eq!([&sandbox.task("SHOP-E003")["title"], &sandbox.task("SHOP-E001")["title"]], ["Mended", "Basket"]);
}

#[test]
fn all_of_piotrjura_comes_over_or_is_listed() {
    let (sandbox, said) = imported("piotrjura");
    assert!(said.contains("colour") && said.contains("vanished"), "{said}");
    assert_eq!(sandbox.each("kind", "task list --all"), ["epic", "phase", "story", "story", "story", "bug"]);
    assert_eq!(sandbox.each("status", "task list --all"), ["doing", "doing", "done", "failed", "review", "todo"]);
    let (table, page) = (sandbox.task("aaaaAAAA"), sandbox.task("AAAAaaaa"));
    assert_eq!(
        [&page["depends_on"], &page["failures"], &table["priority"]],
        [&json!([table["id"]]), &json!(2), &json!("high")]
    );
    assert_eq!(
        table["log"],
        json!([{ "action": "finished", "note": "Added", "at": "2026-05-02T08:00:00.001Z", "by": "opencode", "harness": null, "model": "m1" }])
    );
    assert!(sandbox.pm("task show -- -dashdash").ok().contains("colour: red"));
    assert_eq!(sandbox.titles("why silently --task issue001"), ["Show an error page"]);

    sandbox.write("old/.pm/data.json", "{\n\"features\": [");
    sandbox.pm("import ../old").refused("data.json:2");
    sandbox.pm("import ../app-pm/.pm").refused("is no store");
}

#[test]
fn list_items_that_share_only_their_title_all_arrive() {
    let sandbox = Sandbox::project();
    for (file, text) in
        [("todo.md", "- Test"), ("api.md", "- Test\n  the API"), ("bugs.md", "- Test"), ("again.md", "- Test")]
    {
        sandbox.write(file, text);
        sandbox.pm(&format!("import ../{file}")).ok();
    }
    assert_eq!(sandbox.each("title", "task list"), ["Test"; 3]);
}
