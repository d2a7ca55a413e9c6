//! What two machines do to the same state.

use serde_json::json;

use super::{Remotes, STATE, add_task, carry, empty_machine, pair, status_of, task_file};
use crate::support::Sandbox;

#[test]
fn ordinary_changes_on_two_machines_merge_without_conflict() {
    let mut task = String::new();
    let (first, second, _remotes) = pair(|first| {
        task = add_task(first, "Shared");
        first.feature("login", "", "echo form > login.txt");
        first.write(&format!("{STATE}/notes.md"), "Start\n");
    });
    for (machine, name) in [(&first, "first"), (&second, "second")] {
        add_task(machine, &format!("From the {name}"));
        machine.pm(&format!("decide 'Chosen on the {name}' --reasoning why")).ok();
        machine.pm(&format!("agent spawn {name}@login --agent plain")).ok();
        machine.pm(&format!("feat status login blocked 'asked on the {name}'")).ok();
        machine.sh(STATE, &format!("echo 'Noted on the {name}' >> notes.md")).ok();
    }
    first.sh("app", &format!("pm task update {task} --priority high; pm config set merge.style squash")).ok();
    second.sh("app", &format!("pm task start {task}; pm config set project.max_features 4")).ok();
    first.pm("state push").ok();
    assert!(!carry(&second, &first).contains("Conflicts"));

    for machine in [&first, &second] {
        let merged = task_file(machine, &task);
        assert_eq!([&merged["priority"], &merged["status"]], [&"high".into(), &"doing".into()]);
        assert_eq!(merged["log"].as_array().unwrap().len(), 2);
        assert_eq!(machine.pm("task list --json").json().as_array().unwrap().len(), 3);
        assert_eq!(machine.pm("why chosen --json").json().as_array().unwrap().len(), 2);
        let login = machine.scope("login");
        assert!(
            login["question"] == "asked on the second" && login["agents"].as_array().unwrap().len() == 3,
            "{login}"
        );
        assert_eq!(machine.read(&format!("{STATE}/notes.md")), "Start\nNoted on the second\nNoted on the first\n");
        let settings = machine.pm("config list").ok();
        assert!(settings.contains("squash") && settings.contains("max_features"), "{settings}");
    }
    carry(&first, &second);
    for machine in [&first, &second] {
        let status = machine.pm("state status --json").json();
        assert_eq!([&status["to_push"], &status["to_pull"]], [&json!([]); 2]);
    }
}

#[test]
fn a_real_conflict_keeps_both_sides_and_says_where_until_it_is_settled() {
    let mut task = String::new();
    let (first, second, _remotes) = pair(|first| task = add_task(first, "Shared"));
    first.pm(&format!("task update {task} --title 'Of the first' --priority low")).ok();
    second.pm(&format!("task update {task} --title 'Of the second'")).ok();
    assert!(carry(&first, &second).contains(&format!("tasks/{task}.toml (title)")));
    carry(&second, &first);
    for machine in [&first, &second] {
        let merged = task_file(machine, &task);
        assert_eq!([&merged["title"], &merged["priority"]], [&"Of the second".into(), &"low".into()]);
        let other = machine.pm("state status --json").json()["conflicts"][0]["other"].take();
        assert!(machine.read(other.as_str().unwrap()).contains("Of the first"));
        assert!(machine.pm("doctor").ok().contains(other.as_str().unwrap()));
    }
    first.sh(STATE, "rm conflicts/tasks/*").ok();
    assert!(!carry(&first, &second).contains("Conflicts"));
}

#[test]
fn a_pull_that_is_killed_at_any_step_is_whole_or_not_at_all() {
    let (first, second, _remotes) = pair(|first| first.write(&format!("{STATE}/notes.md"), "Start\n"));
    for step in 1.. {
        let script = format!("echo 'first {step}' >> notes.md; echo 'first {step}' > docs/ideas.md");
        first.sh(STATE, &format!("{script}; pm config set run.command 'run {step}'; pm state push")).ok();
        second.sh(STATE, &format!("echo 'second {step}' >> notes.md")).ok();
        let was_through = second.sh("app", &format!("PM_TEST_KILL_AT={step} pm state pull")).succeeded;
        let has = |file: &str| second.sh(STATE, &format!("pm list; grep -x 'first {step}' {file}")).succeeded;
        assert_eq!(has("notes.md"), has("docs/ideas.md"), "at step {step}");
        assert!(!carry(&second, &first).contains("Conflicts"), "at step {step}");
        let notes = first.read(&format!("{STATE}/notes.md"));
        assert_eq!(notes.lines().count(), 1 + 2 * step, "{notes}");
        assert!(first.pm("config get run.command").ok().contains(&format!("run {step}")));
        assert!(!second.pm("config list").ok().contains("run.command"));
        if was_through {
            return assert!(step > 10);
        }
    }
}

#[test]
fn a_project_made_on_both_machines_adopts_the_remotes_state() {
    let (first, second, remotes) = (Sandbox::with_commit(), empty_machine(), Remotes::new());
    remotes.connect(&first);
    let theirs = add_task(&first, "Of the first");
    first.pm("state push").ok();
    second.sh("", &format!("git clone -q {} app; cd app; pm register --no-main", remotes.url("code"))).ok();
    let ours = add_task(&second, "Of the second");
    second.pm("state init --remote nowhere.git").refused("nowhere.git");
    let said = second.pm(&format!("state init --remote {}", remotes.url("state"))).ok();
    assert!(said.contains("  login") && !said.contains("Conflicts"), "{said}");
    carry(&second, &first);
    assert_eq!([status_of(&first, &ours), status_of(&second, &theirs)], ["todo", "todo"]);

    second.pm_in("", "init shop --no-main").ok();
    second.pm_in("shop", &format!("state init --remote {}", remotes.url("state"))).refused("another project, `app`");
    assert!(second.pm_in("shop", "state remote --json").json()["remote"].is_null());
}

#[test]
fn an_emptied_remote_a_wiped_directory_and_a_damaged_file_delete_nothing() {
    let mut task = String::new();
    let (first, second, remotes) = pair(|first| task = add_task(first, "Shared"));
    first.write(&format!("{STATE}/tasks/{task}.toml"), "title = ");
    assert!(first.pm("state push").ok().contains(&format!("Left behind:\n  tasks/{task}.toml: ")));
    second.pm("state pull").ok();
    assert_eq!(status_of(&second, &task), "todo");

    std::fs::remove_dir_all(remotes.path("state")).unwrap();
    second.pm("state pull").refused("state.git");
    remotes.make(&first, "state");
    second.sh("app", "pm state pull; pm state push").ok();
    assert!(remotes.history(&first, "state").contains("Shared"));

    first.write(".config/pm/notices.md", "Be brief\n");
    first.pm(&format!("state init --global --remote {}", remotes.make(&first, "global"))).ok();
    first.sh("", "pm state push --global; rm -r .config/pm; pm state push --global").ok();
    assert_eq!(first.read(".config/pm/notices.md"), "Be brief\n");
}

#[test]
fn a_push_that_another_machine_overtakes_merges_and_goes_through() {
    let (first, second, remotes) = pair(|_| {});
    let (early, late) = (add_task(&first, "Early"), add_task(&second, "Late"));
    // The code is sent between the pull and the push of the state.
    let environment = shell_words::join(first.env.iter().map(|(name, value)| format!("{name}={value}")));
    let overtake = format!("#!/bin/sh\ncd {}; env -i {environment} pm state push\n", first.path("app").display());
    second.write("app/.git/hooks/pre-push", &overtake);
    second.commit("app", "new.txt", "New");
    second.pm("state push").ok();
    assert_eq!(status_of(&second, &early), "todo");
    assert!(remotes.history(&first, "state").contains(&late));
}
