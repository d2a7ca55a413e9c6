use serde_json::json;

use crate::support::{Sandbox, Terminal, eventually, until};

/// Does its task, and mends it when it comes back. It notes what it found on its base, and who else was at work.
const WORKER: &str = r#"
while pm msg wait >/dev/null; do
    mail=$(pm msg read)
    case "$PM_FEATURE $mail" in
        asks*"The answer"*) ;;
        asks*) pm ask 'Which way?' --option Left --option Right; continue ;;
    esac
    [ -e "$PM_FEATURE.txt" ] || ls *.txt ../.pm/scopes >~/"saw-$PM_FEATURE" 2>/dev/null
    if [ "$PM_FEATURE" = part-18 ] && [ ! -e part-18.txt ]; then work=broken; else work=fine; fi
    echo $work >"$PM_FEATURE.txt"
    git add -A && git commit -qm "$PM_FEATURE"
    pm feat summary write Done && pm feat status ready
done"#;

fn with_workers() -> Sandbox {
    let sandbox = Sandbox::project();
    sandbox.script_agents(WORKER);
    sandbox.configure("checks.command", "! grep -qs broken *.txt");
    sandbox
}

/// An epic of these tasks.
fn plan(sandbox: &Sandbox, tasks: impl IntoIterator<Item = serde_json::Value>) -> String {
    let epic = json!({ "title": "Shop", "kind": "epic", "tasks": tasks.into_iter().collect::<Vec<_>>() });
    sandbox.write("plan.json", &json!({ "tasks": [epic] }).to_string());
    sandbox.each("id", "task plan ../plan.json").remove(0)
}

/// By files alone, since a pm command would replace a lost driver.
#[track_caller]
fn await_landed(sandbox: &Sandbox, count: usize) {
    let landed = || sandbox.sh("app", "git ls-files '*.txt'").ok().lines().count();
    (1..=count).for_each(|step| {
        eventually(|| {
            (landed() >= step).ok_or_else(|| {
                format!(
                    "{step} to land\n{}",
                    sandbox.sh("app", "pm status; pm run; pm activity; cat ~/.local/state/pm/driver*/*/log").stdout
                )
            })
        })
    });
}

#[test]
fn an_epic_lands_by_itself_through_two_killed_drivers_and_a_failed_check() {
    let sandbox = with_workers();
    let waits_for = |n: usize| match n {
        2 | 3 => vec![1],
        4 => vec![2, 3],
        20 => (4..20).collect(),
        _ => Vec::new(),
    };
    let task = |n: usize| {
        let files: &[&str] = if [10, 11].contains(&n) { &["src/shared.rs"] } else { &[] };
        let depends_on: Vec<_> = waits_for(n).iter().map(|other| format!("k{other}")).collect();
        json!({ "key": format!("k{n}"), "title": format!("Part {n}"), "depends_on": depends_on, "files": files })
    };
    let epic = plan(&sandbox, (1..=20).map(task));
    sandbox.pm(&format!("run {epic} --land --parallel 3")).ok();
    for count in [4, 11] {
        await_landed(&sandbox, count);
        until("a driver to kill", || sandbox.sh("", &format!("kill -9 {}", sandbox.driver())).succeeded);
    }
    await_landed(&sandbox, 20);
    until("the run's end", || sandbox.pm("run --json").json()["runs"] == json!([]));

    assert_eq!(sandbox.status_of(&epic), "done");
    assert_eq!(sandbox.sh("app", "cat *.txt | sort | uniq -c | tr -d ' '").ok(), "20fine");
    let saw = |n: usize| sandbox.read(&format!("saw-part-{n}"));
    for n in 1..=20 {
        assert!(waits_for(n).iter().all(|other| saw(n).contains(&format!("part-{other}.txt"))), "{n}: {}", saw(n));
    }
    assert!(saw(11).contains("part-10.txt"), "tasks with one file are kept apart");
    let digest = sandbox.pm("digest --json").json();
    let failed: Vec<_> = digest["failed"].as_array().unwrap().iter().map(|one| &one["place"]).collect();
    assert!(
        !failed.is_empty() && failed.iter().all(|place| *place == "app/part-18"),
        "{}",
        sandbox.pm("activity part-18").ok()
    );
    assert_eq!(digest["landed"].as_array().unwrap().len(), 20, "{digest:#}");
}

#[test]
fn a_question_holds_only_its_dependants_and_a_run_outlasts_a_reboot() {
    let sandbox = with_workers();
    let tasks = [json!({ "key": "asks", "title": "Asks" }), json!({ "title": "After", "depends_on": ["asks"] })];
    let epic = plan(&sandbox, tasks.into_iter().chain(["One", "Two"].map(|title| json!({ "title": title }))));
    sandbox.pm(&format!("run {epic} --land --parallel 1")).ok();
    await_landed(&sandbox, 2);
    until("only the one that asks", || sandbox.each("name", "feat list") == ["asks"]);
    assert_eq!(sandbox.each("status", "task list"), ["doing", "doing", "todo"]);

    sandbox.tmux(&["kill-server"]).ok();
    sandbox.sh("", &format!("kill -9 {}", sandbox.driver()));
    sandbox.await_state("plain@asks", "dead");
    sandbox.pm("open").ok();
    sandbox.pm(&format!("answer {} 1", sandbox.each("id", "asks")[0])).ok();
    await_landed(&sandbox, 4);

    sandbox.write(".local/state/pm/visit.json", "\"2020-01-01T00:00:00Z\"");
    Terminal::run(&sandbox, "app", "pm").await_text("While you were away").await_text("app/two");
}

#[test]
fn without_land_features_wait_and_a_run_is_started_and_paused_from_the_dashboard() {
    let sandbox = with_workers();
    let epic = plan(&sandbox, ["One", "Two", "Three"].map(|title| json!({ "title": title })));
    sandbox.configure("project.max_features", "1");
    let terminal = Terminal::run(&sandbox, "app", "pm");
    terminal.await_text("Needs you").press("3").await_text("Shop").press("R").await_text("Merged by").press("C-s");
    terminal.await_line(&["running", "Shop · 0/3"]);
    until("the first", || sandbox.scope("one")["checks"] == "passed");
    terminal.press("Space").await_line(&["paused", "Shop"]);

    assert_eq!(sandbox.pm("feat new urgent --context Go --queue --json").json()["waiting"], 1);
    sandbox.pm("feat new urgent --queue").refused("already exists");
    sandbox.pm("feat merge one").ok();
    sandbox.await_scope("urgent", "attention", "ready");
    sandbox.pm("feat delete urgent --force").ok();
    assert!(sandbox.each("name", "feat list").is_empty());
    sandbox.pm(&format!("run {epic}")).ok();
    sandbox.await_scope("two", "attention", "ready");
    sandbox.pm("feat delete two --force").ok();
    sandbox.await_scope("three", "attention", "ready");
    assert_eq!(sandbox.sh("app", "ls *.txt").ok(), "one.txt");
}

#[test]
fn a_run_in_which_nothing_can_start_says_so_and_goes_on_when_something_can() {
    let sandbox = Sandbox::project();
    let epic = plan(&sandbox, [json!({ "title": "One" })]);
    let (one, outside) = (sandbox.each("id", "task next").remove(0), sandbox.make("task add Outside"));
    sandbox.sh("app", &format!("pm task update {one} --depends-on {outside} && pm run {epic}")).ok();
    let reason = sandbox.await_scope("main", "attention", "paused")["reason"].take();
    assert!(reason.as_str().unwrap().contains(&format!("{one} waits for {outside}")), "{reason}");
    assert!(sandbox.pm("run").ok().contains("stopped"));
    sandbox.sh("app", &format!("pm task start {outside} && pm task done {outside}")).ok();
    until("its feature", || sandbox.each("name", "feat list") == ["one"]);
    until("no more need", || sandbox.scope("main")["attention"].is_null());
}

#[test]
fn an_epic_in_triage_is_named_whatever_else_is_under_way() {
    let sandbox = Sandbox::project();
    let (epic, other) = (sandbox.make("task add Shop --kind epic --triage"), sandbox.make("task add Other"));
    sandbox.sh("app", &format!("pm task add One --parent {epic}; pm task start {other}; pm run {epic}")).ok();
    let reason = sandbox.await_scope("main", "attention", "paused")["reason"].take();
    assert!(reason.as_str().unwrap().contains(&format!("{epic} has the status triage")), "{reason}");
    sandbox.pm(&format!("task update {epic} --status todo")).ok();
    until("its feature", || sandbox.each("name", "feat list") == ["one"]);
}

#[test]
fn a_waiting_feature_keeps_its_name_and_outlasts_the_merge_of_its_base() {
    let sandbox = Sandbox::with_commit();
    sandbox.configure("project.max_features", "1");
    sandbox.pm("feat new later --queue --base nowhere").refused("no commit on a branch `nowhere`");
    sandbox.sh("app", "pm feat new later --queue --base login; pm feat new last --queue --base later").ok();
    sandbox.pm("feat new later").refused("a waiting feature `later`");
    sandbox.pm("feat merge login").ok();
    sandbox.await_scope("later", "base", "main");
}

#[test]
fn a_run_that_cannot_dispatch_stops_and_says_why() {
    let sandbox = Sandbox::project();
    let epic = plan(&sandbox, [json!({ "title": "One" })]);
    sandbox.pm(&format!("run {epic} --land")).refused("only what has passed the checks");
    sandbox.write("app-pm/.pm/config.toml", "agents.harness.plain = 'emacs'");
    sandbox.pm(&format!("run {epic}")).ok();
    assert!(sandbox.await_scope("main", "attention", "paused")["reason"].as_str().unwrap().contains("emacs"));
    sandbox.pm(&format!("run {epic} --stop")).ok();
    assert_eq!(sandbox.scope("main")["attention"], json!(null));
}

#[test]
fn a_landing_that_was_undone_is_left_to_the_person() {
    let sandbox = with_workers();
    let epic = plan(&sandbox, [json!({ "title": "One" }), json!({ "title": "Asks" })]);
    sandbox.pm(&format!("run {epic} --land --parallel 2")).ok();
    until("the landing", || sandbox.pm("run --json").json()["runs"][0]["done"] == 1);
    sandbox.await_scope("asks", "attention", "blocked");
    sandbox.pm("undo").ok();
    sandbox.await_scope("one", "attention", "ready");
    assert_eq!(sandbox.pm("digest --json").json()["landed"], json!([]));
    // By the time that the other has landed, the run has had its turn at this one.
    sandbox.pm(&format!("answer {} Left", sandbox.each("id", "asks")[0])).ok();
    until("the other landing", || sandbox.path("app/asks.txt").exists());
    assert!(!sandbox.path("app/one.txt").exists() && sandbox.scope("one")["queued"].is_null());
}
