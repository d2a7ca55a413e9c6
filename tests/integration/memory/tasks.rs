use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{PM, Ran, Sandbox};

#[test]
fn next_goes_by_priority_among_what_waits_for_nothing() {
    let sandbox = Sandbox::project();
    let epic = sandbox.make("task add Accounts --kind epic");
    let store =
        sandbox.make(&format!("task add Store --parent {epic} --criteria 'It lasts' --files a.rs,b.rs --points 3"));
    let page = sandbox
        .make(&format!("task add Page --parent {epic} --priority urgent --depends-on {}", store[..6].to_uppercase()));
    let later = sandbox.make(&format!("task add Later --kind epic --depends-on {epic}"));
    sandbox.make(&format!("task add Inside --parent {later}"));
    sandbox.make("task add Crash --kind bug --priority high");
    sandbox.make("task add Maybe --triage");
    let listed = &sandbox.pm("task list --json").json()[2];
    for (field, value) in [
        ("id", json!(page)),
        ("kind", json!("story")),
        ("status", json!("todo")),
        ("parent", json!(epic)),
        ("depends_on", json!([store])),
    ] {
        assert_eq!(listed[field], value);
    }
    assert_eq!(sandbox.titles("task next"), ["Crash", "Store"]);
    sandbox.pm(&format!("task start {page}")).refused("depends on");
    sandbox.pm(&format!("task done {epic}")).refused("still has open tasks");

    assert!(sandbox.pm(&format!("task start {store}")).ok().contains("- It lasts"));
    assert_eq!(sandbox.status_of(&epic), "doing");
    sandbox.pm(&format!("task done {store} --note Stored")).ok();
    assert_eq!(sandbox.titles("task next"), ["Page", "Crash"]);
    sandbox.pm(&format!("task done {page}")).ok();
    assert_eq!(sandbox.status_of(&epic), "done");
    assert_eq!(sandbox.titles("task next"), ["Crash", "Inside"]);
    assert_eq!(sandbox.titles("task list"), ["Later", "Inside", "Crash", "Maybe"]);
    assert_eq!(sandbox.titles("task list --all --search lasting"), ["Store"]);
    assert_eq!(sandbox.each("action", &format!("task log {store}")), ["finished", "started", "added"]);

    sandbox.pm("config set project.code SHOP").ok();
    assert_eq!(sandbox.task(&format!("shop-{page}"))["title"], "Page");
    sandbox.pm("task show nothing").refused("there is no task");
    sandbox.pm("task add ' '").refused("the title is empty");
}

#[test]
fn a_cycle_is_refused_by_name() {
    let sandbox = Sandbox::project();
    let first = sandbox.make("task add First");
    let second = sandbox.make(&format!("task add Second --depends-on {first}"));
    let before = sandbox.records();
    let circle = format!("{first} \"First\" → {second} \"Second\" → {first} \"First\"");
    sandbox.pm(&format!("task update {first} --depends-on {second}")).refused(&circle);
    sandbox.pm(&format!("task update {first} --parent {first}")).refused("cycle");
    sandbox.pm(&format!("task add Third --parent {first} --depends-on {second}")).refused("cycle");
    assert_eq!(sandbox.records(), before);
    sandbox.pm(&format!("task update {second} --no-depends-on {first}")).ok();
    sandbox.pm(&format!("task update {first} --depends-on {second}")).ok();
}

#[test]
fn twenty_processes_lose_no_task_and_share_no_claim() {
    const WORKERS: usize = 20;
    let sandbox = Sandbox::project();
    let prize = sandbox.make("task add Prize --triage");
    let work = |worker: usize| {
        let pm = |line: &str| {
            let mut pm = sandbox.command("app", PM);
            Ran::of(pm.env("PM_AGENT_NAME", format!("w{worker}")).args(line.split(' ')).arg("--json"), b"")
        };
        let id = |ran: Ran| ran.json()["id"].as_str().unwrap().to_owned();
        let has_won = pm(&format!("task start {prize}")).succeeded;
        let added: Vec<_> = (0..3).map(|n| id(pm(&format!("task add t{worker}-{n}")))).collect();
        let claimed: Vec<_> =
            std::iter::from_fn(|| Some(pm("task start")).filter(|ran| ran.succeeded)).map(id).collect();
        (has_won, added, claimed)
    };
    let done = pm::sys::in_parallel(0..WORKERS, work);
    assert_eq!(done.iter().filter(|(has_won, ..)| *has_won).count(), 1);
    let added: BTreeSet<_> = done.iter().flat_map(|(_, added, _)| added).collect();
    let mut claimed: Vec<_> = done.iter().flat_map(|(.., claimed)| claimed).collect();
    claimed.sort();
    assert_eq!((added.len(), &claimed), (3 * WORKERS, &Vec::from_iter(added)));
    for task in sandbox.pm("task list --json").json().as_array().unwrap().iter().filter(|task| task["id"] != prize) {
        let worker = done.iter().position(|(.., claimed)| claimed.iter().any(|id| task["id"] == *id)).unwrap();
        assert_eq!(task["claim"]["by"], format!("w{worker}@main"));
    }
}

#[test]
fn a_task_has_three_attempts_and_a_review_by_someone_else() {
    let sandbox = Sandbox::project();
    sandbox
        .sh("app", "pm config set agents.models.implementer big; pm feat new login --workflow implement-and-review")
        .ok();
    let id = sandbox.make("task add Hard");
    let by = |agent: &str, line: &str| {
        sandbox.pm_as(&format!("{agent}@login"), &format!("task {}", line.replace("ID", &id)))
    };
    for attempt in 1..=3 {
        let context = by("implementer", "start ID").ok();
        assert_eq!(context.contains("failed: No luck 1"), attempt > 1, "{context}");
        by("reviewer", "done ID").refused("is claimed by implementer@login");
        by("implementer", &format!("fail ID --note 'No luck {attempt}'")).ok();
        assert_eq!(by("implementer", "retry ID").succeeded, attempt < 3);
    }
    by("implementer", "update ID --status todo").refused("has used all 3");
    by("implementer", "update ID --max-attempts 9").refused("cannot lift");
    sandbox.sh("app", &format!("pm task update {id} --max-attempts 4; pm task retry {id}")).ok();

    by("implementer", "done ID --review").ok();
    by("implementer", "review ID --approve").refused("your own work");
    by("reviewer", "review ID --reject --note 'No tests'").ok();
    assert!(by("implementer", "start ID").ok().contains("rejected: No tests"));
    by("implementer", "done ID --review").ok();
    by("reviewer", "review ID --approve").ok();
    let task = sandbox.task(&id);
    let first = &task["log"][0];
    assert_eq!(
        [&task["status"], &first["by"], &first["harness"], &first["model"]],
        ["done", "implementer@login", "stand-in", "big"]
    );
}

#[test]
fn a_promoted_bug_is_an_epic_whose_story_has_the_claim() {
    let sandbox = Sandbox::project();
    let bug = sandbox.make("task add Crash --kind bug --start");
    let story = sandbox.pm(&format!("task promote {bug} --json")).json()["story"]["id"].as_str().unwrap().to_owned();
    assert_eq!([&sandbox.task(&bug)["kind"], &sandbox.task(&story)["claim"]["by"]], ["epic", "person"]);
    sandbox.pm(&format!("task promote {story}")).refused("is a story");
    sandbox.pm(&format!("task done {story}")).ok();
    assert_eq!(sandbox.status_of(&bug), "done");
}

#[test]
fn the_tasks_of_agents_that_have_gone_or_are_silent_come_free() {
    let sandbox = Sandbox::with_commit();
    let [members, visitors, persons] =
        ["Member", "Visitor", "Person"].map(|title| sandbox.make(&format!("task add {title}")));
    let visit =
        |line: &str| Ran::of(sandbox.command("app", PM).env("CODEX_THREAD_ID", "7").args(line.split(' ')), b"").ok();
    sandbox.pm_as("plain@login", &format!("task start {members}")).ok();
    visit(&format!("task start {visitors}"));
    sandbox.pm(&format!("task start {persons}")).ok();
    assert_eq!(sandbox.task(&visitors)["log"][0]["harness"], "codex");

    let fall_silent =
        |minutes| sandbox.sh("app-pm/.pm/local/conduct", &format!("touch -d '{minutes} minutes ago' *")).ok();
    fall_silent(31);
    visit("list");
    sandbox.pm("feat rename login signin").ok();
    assert!(sandbox.titles("task next").is_empty());
    fall_silent(29);
    sandbox.pm("close").ok();
    assert!(sandbox.titles("task next").is_empty());

    fall_silent(31);
    sandbox.sh("app", "pm open; pm agent stop plain@signin").ok();
    assert_eq!(sandbox.titles("task next"), ["Member", "Visitor"]);
    assert_eq!(sandbox.task(&members)["log"][1]["note"], "plain@login has gone");
}

#[test]
fn a_sweep_frees_and_drops_and_finishes_nothing() {
    let sandbox = Sandbox::project();
    sandbox.write("app-pm/.pm/tasks/stray.toml", "title = 'Stray'\nstatus = 'doing'\n");
    sandbox.write("app-pm/.pm/tasks/old.toml", "title = 'Old'\nkind = 'epic'\ncreated.at = '2020-01-01T00:00:00Z'\n");
    sandbox
        .sh(
            "app",
            "pm task add Fresh --kind epic; pm task add Mine --start; pm task add Idea --kind epic --description Why",
        )
        .ok();
    let before = sandbox.records();
    assert_eq!(sandbox.titles("task sweep --dry-run"), ["Old", "Stray"]);
    assert_eq!(sandbox.records(), before);
    assert_eq!(sandbox.each("status", "task sweep"), ["dropped", "todo"]);
    assert_eq!(sandbox.titles("task sweep --force"), ["Fresh", "Mine"]);
    assert!(sandbox.titles("task list --status done").is_empty() && sandbox.titles("task sweep --force").is_empty());
}

#[test]
fn a_removed_tree_comes_back_whole() {
    let sandbox = Sandbox::project();
    let epic = sandbox.make("task add Epic --kind epic");
    let story = sandbox.make(&format!("task add Story --parent {epic} --start"));
    sandbox.make(&format!("task add After --depends-on {story}"));
    let before = sandbox.records();
    sandbox.pm(&format!("task rm {epic}")).refused("person is working on");
    assert!(sandbox.pm(&format!("task rm {epic} --force")).stderr.contains("no longer wait"));
    assert_eq!(sandbox.titles("task next"), ["After"]);
    sandbox.pm("undo").ok();
    assert_eq!(sandbox.records(), before);
}

const PLAN: &str = "
tasks:
  - title: Search
    tasks:
      - { key: index, title: no, criteria: [It is quick], points: 2 }
      - title: Results
        tasks: [{ title: Page, depends_on: [index], priority: high }]
";

#[test]
fn a_plan_is_created_whole_or_refused_whole() {
    let sandbox = Sandbox::project();
    for (from, to, cause) in [
        ("[index]", "[indx]", "no task `indx`"),
        ("points: 2", "depends_on: [index]", "cycle"),
        ("priority: high", "prority: high", "plan.yaml:7"),
        ("title: Page", "key: index, title: Page", "two tasks have the key"),
    ] {
        sandbox.write("app/plan.yaml", &PLAN.replace(from, to));
        sandbox.pm("task plan plan.yaml").refused(cause);
    }
    sandbox.write("app/plan.yaml", &format!("\u{feff}{}", PLAN.replace('\n', "\r\n")));
    sandbox.pm("task plan plan.yaml --dry-run").ok();
    assert!(sandbox.titles("task list").is_empty());

    sandbox.pm("task plan plan.yaml").ok();
    assert_eq!(sandbox.each("kind", "task list"), ["epic", "story", "phase", "story"]);
    assert_eq!(sandbox.titles("task next"), ["no"]);
    sandbox.write("app/plan.toml", "[[tasks]]\ntitle = 'From TOML'\n");
    sandbox.sh("app", r#"pm task plan plan.toml; echo '{"tasks": [{"title": "From JSON"}]}' | pm task plan -"#).ok();
    assert_eq!(sandbox.titles("task next"), ["no", "From TOML", "From JSON"]);
}

#[cfg(debug_assertions)]
#[test]
fn a_plan_that_is_killed_at_any_step_is_all_there_or_not_at_all() {
    let sandbox = Sandbox::project();
    sandbox.write("app/plan.yaml", PLAN);
    let mut counts = BTreeSet::new();
    for step in (1..).take_while(|&step| crate::faults::is_killed_at(&sandbox, "task plan plan.yaml", step)) {
        counts.insert(sandbox.titles("task list").len());
        sandbox.sh("app-pm/.pm", &format!("rm -rf tasks # after step {step}")).ok();
    }
    assert_eq!(counts, BTreeSet::from([0, 4]));
}

#[test]
fn comments_reach_whoever_has_the_task_and_lists_are_filtered() {
    let sandbox = Sandbox::with_commit();
    let [id, other] = ["Ours", "Other"].map(|title| sandbox.make(&format!("task add {title}")));
    sandbox.make(&format!("comment add {id} 'Mind the limit' --tags api,limits"));
    sandbox.make(&format!("comment add {id} 'Ask the customer' --type human"));
    let context = sandbox.pm_as("plain@login", &format!("task start {id}")).ok();
    assert!(context.contains("Mind the limit") && !context.contains("Ask the customer"));
    sandbox.make(&format!("comment add {id} 'One more thing'"));
    assert!(sandbox.mail("plain@login").contains("One more thing"));

    sandbox.pm_as("plain@login", &format!("comment add {other} 'The schema has changed'")).ok();
    for (filter, text) in [
        ("--type human", "Ask the customer"),
        ("--tags API", "Mind the limit"),
        ("--author plain", "The schema has changed"),
        (&*other, "The schema has changed"),
    ] {
        assert_eq!(sandbox.each("text", &format!("comment list {filter}")), [text]);
    }
    assert!(sandbox.each("text", "comment list --since 2099-01-01").is_empty());
    sandbox.pm(&format!("report create {id}")).refused("the report is empty");
    sandbox.pm_as("plain@login", &format!("report create {id} Half --status partial --gap 'No tests'")).ok();
    sandbox.make(&format!("report create {other} All"));
    assert_eq!(sandbox.each("text", "report view --status partial"), ["Half"]);
    assert!(sandbox.pm(&format!("report view {id}")).ok().contains("Left: No tests"));
}

#[test]
fn docs_show_the_tasks_and_the_files_of_each_category() {
    let sandbox = Sandbox::project();
    sandbox.sh("app", "pm task add Polish; pm task add Crash --kind bug").ok();
    sandbox.write("app-pm/.pm/docs/findings.md", "\u{feff}The cache lies.\r\n");
    sandbox.sh("app-pm/.pm/docs", "echo 'risks = \"What could go wrong\"' >> categories.toml").ok();
    assert_eq!(sandbox.each("name", "docs"), ["findings", "ideas", "issues", "risks", "todo"]);
    assert_eq!(sandbox.pm_in("", "docs findings --project app").ok(), "The cache lies.");
    let [todo, issues] = ["todo", "issues"].map(|name| sandbox.pm(&format!("docs {name}")).ok());
    assert!(
        todo.contains("Polish") && todo.contains("Crash") && issues.contains("Crash") && !issues.contains("Polish")
    );
    sandbox.pm("docs ../config").refused("there is no category");

    sandbox.write(
        "app-pm/.pm/docs/todo.md",
        "# Todo\n\n- [ ] Write the guide\n  It needs pictures.\n  - of the board\n- [x] Ship\n",
    );
    assert!(sandbox.pm("docs todo").stderr.contains("pm import"));
    sandbox.pm("import ../app-pm/.pm/docs/todo.md").ok();
    assert_eq!(sandbox.titles("task list"), ["Polish", "Crash", "Write the guide"]);
}
