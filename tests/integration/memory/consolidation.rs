use crate::support::{Sandbox, until};

fn with_reports() -> (Sandbox, String) {
    let sandbox = Sandbox::project();
    let id = sandbox.make("task add Sessions");
    sandbox.make(&format!("report create {id} --decision 'Store the sessions in Redis.' --gap 'Expire old sessions' --assumption 'One region'"));
    sandbox.make(&format!("report create {id} --decision 'store sessions in redis' --decision 'Sign cookies' --conflict 'The user table changed'"));
    sandbox.make(&format!("comment add {id} 'We should expire the old sessions' --tags gap"));
    (sandbox, id)
}

#[test]
fn duplicates_become_one_decision_or_task_and_a_second_run_changes_nothing() {
    let (sandbox, id) = with_reports();
    let before = sandbox.records();
    assert!(sandbox.pm("consolidate run --dry-run").ok().contains("Would consolidate 2 reports and 1 comment"));
    assert_eq!(sandbox.records(), before);

    let done = sandbox.pm("consolidate run --json").json();
    assert!(done["duplicates"] == 2 && done["notice"].as_str().unwrap().contains("no headless run"), "{done}");
    assert_eq!(sandbox.titles("why --status accepted"), ["Store the sessions in Redis."]);
    assert_eq!(sandbox.titles("why --status proposed"), ["Sign cookies"]);
    let mut filed = sandbox.titles("task list --status triage");
    filed.sort();
    assert_eq!(filed, ["Expire old sessions", "Resolve: The user table changed"]);
    let after = sandbox.records();
    assert!(sandbox.pm("consolidate run").ok().contains("Nothing is new"));
    assert_eq!(sandbox.records(), after);

    sandbox.make(&format!("report create {id} --decision 'Sign the cookies' --gap 'Expire old sessions'"));
    sandbox.pm("consolidate run").ok();
    assert_eq!((sandbox.each("status", "why"), sandbox.titles("task list").len()), (vec!["accepted".into(); 2], 3));
}

#[test]
fn a_run_takes_no_more_reports_than_it_is_allowed() {
    let (sandbox, _) = with_reports();
    sandbox.pm("config set consolidation.max_reports 0").refused("max_reports");
    sandbox.pm("config set consolidation.max_reports 1").ok();
    assert!(sandbox.pm("consolidate run").ok().contains("That leaves 1 report for the next run."));
    assert_eq!(sandbox.titles("why"), ["Store the sessions in Redis."]);
    assert_eq!(sandbox.pm("consolidate run --json").json()["reports_left"], 0);
    assert_eq!(sandbox.titles("why").len(), 2);
}

#[test]
fn a_count_or_a_time_has_the_driver_consolidate() {
    for (settings, needs_one_more) in [
        ("count 4; pm config set consolidation.trigger count", true),
        ("every 2s; pm config set consolidation.trigger time", false),
    ] {
        let (sandbox, id) = with_reports();
        sandbox.sh("app", &format!("pm config set consolidation.{settings}")).ok();
        if needs_one_more {
            assert!(!sandbox.path("app-pm/.pm/local/chores/consolidate.json").exists());
            sandbox.make(&format!("comment add {id} 'The fourth'"));
        }
        until("the consolidation", || sandbox.titles("why").len() == 2);
        until("the driver to end", || sandbox.driver().is_empty());
        assert!(sandbox.each("id", "comment list --unconsolidated").is_empty());
    }
}

#[test]
fn gc_archives_what_has_had_its_time() {
    let sandbox = Sandbox::project();
    let write = |place: &str, days: u32, fields: &str| {
        let at = jiff::Timestamp::now().checked_sub(std::time::Duration::from_hours(24) * days).unwrap();
        sandbox.write(
            &format!("app-pm/.pm/{place}.toml"),
            &format!("{}\ncreated.at = '{at}'\n", fields.replace("; ", "\n")),
        );
    };
    write("tasks/open", 400, "title = 'Open'");
    write("tasks/shut", 400, "title = 'Shut'; status = 'done'");
    write("comments/c-read", 31, "task = 'open'; text = 'x'; consolidated = true; read_by = ['qa']");
    write("comments/c-shut", 31, "task = 'shut'; text = 'x'; consolidated = true");
    write("comments/unread", 31, "task = 'open'; text = 'x'; consolidated = true");
    write("comments/young", 29, "task = 'shut'; text = 'x'; consolidated = true");
    write("reports/r-old", 8, "task = 'shut'; text = 'Old report'; consolidated = true");
    write("reports/raw", 8, "task = 'shut'; text = 'x'");
    write("decisions/d-first", 400, "title = 'First'");
    write("decisions/second", 300, "title = 'Second'; supersedes = ['d-first']");
    write("decisions/third", 89, "title = 'Third'; supersedes = ['second']");
    let sorted = |line| Vec::from_iter(std::collections::BTreeSet::from_iter(sandbox.each("id", line)));
    let (before, expired) = (sandbox.records(), ["c-read", "c-shut", "d-first", "r-old"]);
    assert_eq!(sorted("gc --dry-run"), expired);
    assert_eq!(sandbox.records(), before);
    assert_eq!(sorted("gc"), expired);
    assert!(sorted("gc").is_empty());

    assert_eq!(sandbox.records().replace("archive/", "").lines().count(), before.lines().count());
    assert!(sandbox.titles("why first").is_empty() && sandbox.pm("task show shut").ok().contains("Old report"));
    assert_eq!(sandbox.pm("why first --archived --json").json()[0]["superseded_by"]["id"], "third");
    sandbox.pm("config set retention.comments 1d").ok();
    assert_eq!(sorted("gc"), ["young"]);
}

#[test]
fn the_archive_overwrites_nothing_and_what_was_superseded_stays_so() {
    let (sandbox, _) = with_reports();
    sandbox.configure("retention.decisions", "1d");
    let write = |id: &str, fields: &str| {
        sandbox.write(
            &format!("app-pm/.pm/decisions/{id}.toml"),
            &format!("{fields}\ncreated.at = '2020-01-01T00:00:00Z'\n"),
        );
    };
    write("old", "title = 'Store sessions in Redis' # By hand");
    write("new", "title = 'Store them in files'\nsupersedes = ['old']");
    sandbox.pm("gc").ok();
    write("old", "title = 'Another'\nstatus = 'deprecated'");
    sandbox.sh("app", "pm gc; pm consolidate run --local; pm decision rm new").ok();
    assert!(sandbox.titles("why redis").is_empty() && sandbox.titles("why another --archived") == ["Another"]);

    assert!(
        sandbox
            .sh("app-pm/.pm", "mv archive/decisions/old.toml decisions; cat decisions/old.toml")
            .ok()
            .contains("# By hand")
    );
    assert!(sandbox.pm("decision show old").ok().contains("superseded"));
}

#[test]
fn a_gap_that_was_closed_is_filed_again() {
    let (sandbox, _) = with_reports();
    sandbox.write("app-pm/.pm/tasks/fixed.toml", "title = 'Expire old sessions'\nstatus = 'done'");
    sandbox.pm("consolidate run --local").ok();
    assert!(sandbox.titles("task list").contains(&"Expire old sessions".into()));
}
