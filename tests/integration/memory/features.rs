//! A task follows its work to the main branch, by every route.

use crate::support::{Sandbox, until};

const WORK: &str = "echo work > $(basename $PWD).txt";

/// A task, and the feature `login` that holds it and has one commit.
fn dispatched() -> (Sandbox, String) {
    let sandbox = Sandbox::project();
    let id = sandbox.make("task add 'Log in' --criteria 'A wrong password is refused'");
    sandbox.feature("login", &format!("--task {id}"), WORK);
    (sandbox, id)
}

#[test]
fn the_team_is_briefed_and_the_trail_is_kept() {
    let sandbox = Sandbox::project();
    sandbox.pm("config set checks.command true").ok();
    let first = sandbox.make("task add Users");
    let id = sandbox.make(&format!("task add 'Add password reset' --criteria 'The link expires' --depends-on {first}"));
    sandbox.sh("app", "pm decide 'Hash passwords with Argon2'; pm decide 'Draw charts as SVG'").ok();
    sandbox.make(&format!("comment add {id} 'Mail is slow'"));
    sandbox.pm(&format!("feat new --task {id}")).refused("depends on");
    sandbox.sh("app", &format!("pm task done {first}; pm feat new --task {id} --context 'Be quick.'")).ok();
    let (agent, dir) = ("plain@password-reset", "app-pm/password-reset");
    let brief = sandbox.mail(agent);
    assert!(
        ["Be quick.", "The link expires", "Mail is slow", "Argon2"].iter().all(|part| brief.contains(part))
            && !brief.contains("SVG"),
        "{brief}"
    );
    sandbox.pm_as("other@main", &format!("task start {id}")).refused("the feature `password-reset`");

    sandbox.commit(dir, "reset.txt", "Reset");
    for line in
        ["decide 'Links last an hour'".into(), format!("report create {id} 'It works'"), format!("task done {id}")]
    {
        sandbox.pm_as(agent, &line).ok();
    }
    assert_eq!(sandbox.status_of(&id), "review");
    sandbox.pm(&format!("task review {id} --reject --note 'Too slow'")).ok();
    assert!(sandbox.mail(agent).contains("Too slow"));
    sandbox.set_ready("password-reset");
    sandbox.await_scope("password-reset", "checks", "passed");
    sandbox.pm("feat merge password-reset").ok();
    let (trail, commit) =
        (sandbox.pm(&format!("task show {id}")).ok(), sandbox.sh("app", "git rev-parse --short=10 HEAD").ok());
    for part in [
        " · done · ",
        "Brief: Be quick.",
        "Links last an hour",
        "It works",
        "checks passed",
        "Summary: Done",
        &format!("merged as {commit}"),
    ] {
        assert!(trail.contains(part), "no {part} in {trail}");
    }
}

#[test]
fn an_undo_takes_the_task_back_with_its_feature() {
    let (sandbox, id) = dispatched();
    for (line, status) in [
        ("feat merge login --squash", "done"),
        ("undo", "doing"),
        ("feat delete login --force", "todo"),
        ("undo", "doing"),
        ("feat rename login signin", "doing"),
        ("queue add signin", ""),
        ("queue wait", "done"),
        ("undo --revert", "doing"),
        ("feat merge signin", "done"),
        ("undo --feature-only", "done"),
        ("feat delete signin", "done"),
    ] {
        sandbox.pm(line).ok();
        assert!(status.is_empty() || sandbox.status_of(&id) == status, "after {line}: {:#}", sandbox.task(&id));
    }
}

#[test]
fn it_returns_to_todo_only_when_no_feature_holds_it() {
    let (sandbox, id) = dispatched();
    ["second", "third"].iter().for_each(|name| sandbox.feature(name, &format!("--task {id}"), WORK));
    for (line, status) in
        [("feat delete login --force", "doing"), ("feat merge second", "done"), ("feat delete third --force", "done")]
    {
        sandbox.pm(line).ok();
        assert_eq!(sandbox.status_of(&id), status, "after {line}");
    }
}

#[test]
fn stacked_work_closes_its_task_only_once_its_parent_has_landed() {
    let (sandbox, parents) = dispatched();
    let childs = sandbox.make("task add Child");
    sandbox.feature("child", &format!("--task {childs} --base login"), WORK);
    for (line, status) in [
        ("feat merge child", "doing"),
        ("feat delete login --force", "todo"),
        ("undo", "doing"),
        ("feat merge login --squash", "done"),
    ] {
        sandbox.pm(line).ok();
        assert_eq!([sandbox.status_of(&parents), sandbox.status_of(&childs)], [status; 2], "after {line}");
    }
}

#[test]
fn work_on_another_branch_waits_for_that_to_be_merged() {
    let sandbox = Sandbox::project();
    let id = sandbox.make("task add Fix");
    sandbox.sh("app", "git branch release").ok();
    sandbox.feature("fix", &format!("--task {id} --base release"), WORK);
    sandbox.pm("feat merge fix").ok();
    sandbox.commit("app", "other.txt", "Other");
    assert_eq!(sandbox.status_of(&id), "doing");
    sandbox.sh("app", "git merge -q --no-edit release").ok();
    assert_eq!(sandbox.status_of(&id), "done");
}

#[test]
fn a_merge_by_hand_closes_it_with_nobody_looking() {
    for merge in [
        "git merge -q login",
        "git merge -q --no-ff --no-edit login",
        "git merge -q --squash login; git commit -qm Login",
    ] {
        let (sandbox, id) = dispatched();
        sandbox.sh("app", merge).ok();
        let commit = sandbox.sh("app", "git rev-parse HEAD").ok();
        sandbox.commit("app", "later.txt", "Later");
        until(merge, || sandbox.read(&format!("app-pm/.pm/tasks/{id}.toml")).contains("status = \"done\""));
        assert_eq!(sandbox.task(&id)["features"][0]["ending"]["commit"], commit);
    }
}

#[test]
fn a_feature_with_no_work_of_its_own_closes_nothing() {
    let sandbox = Sandbox::project();
    let id = sandbox.make("task add Idle");
    sandbox.pm(&format!("feat new idle --task {id} --no-team")).ok();
    for (round, script) in [
        "git merge -q main",
        "git commit -q --allow-empty -m Nothing; git merge -q --no-edit main",
        "echo x > x; git add x; git commit -qm x; git reset -q --hard main",
    ]
    .iter()
    .enumerate()
    {
        sandbox.commit("app", &format!("{round}.txt"), "Other");
        sandbox.sh("app-pm/idle", script).ok();
        sandbox.commit("app", &format!("{round}-more.txt"), "More");
        assert_eq!(sandbox.status_of(&id), "doing", "after {script}");
    }
    sandbox.pm("feat merge idle").ok();
    assert_eq!(sandbox.status_of(&id), "todo");
}

#[test]
fn a_merged_pull_request_closes_it() {
    let sandbox = crate::github::on_github();
    let id = sandbox.make("task add Cart");
    sandbox.feature("cart", &format!("--task {id}"), WORK);
    sandbox.sh("app-pm/cart", "pm feat pr create; pm feat sync cart").ok();
    assert_eq!(sandbox.status_of(&id), "doing");
    sandbox.sh("app", "echo MERGED > ~/github/state; pm feat sync cart; pm feat delete cart").ok();
    let task = sandbox.task(&id);
    assert_eq!([&task["status"], &task["features"][0]["ending"]["commit"]], ["done", "0123456789abcdef"]);
}

#[test]
fn a_feature_that_only_took_in_another_s_work_closes_nothing() {
    let (sandbox, _) = dispatched();
    let [above, beside] = ["Above", "Beside"].map(|title| sandbox.make(&format!("task add {title}")));
    sandbox.pm(&format!("feat new above --base login --task {above} --no-team")).ok();
    sandbox.pm(&format!("feat new beside --task {beside} --no-team")).ok();
    sandbox.commit("app-pm/login", "more.txt", "More");
    sandbox.pm("feat update above").ok();
    sandbox.sh("app-pm/beside", "git merge -q login").ok();
    sandbox.pm("feat merge login").ok();
    assert_eq!([above, beside].map(|id| sandbox.status_of(&id)), ["doing", "doing"]);
}

#[test]
fn a_merge_by_hand_is_found_behind_later_edits_and_after_its_branch_has_gone() {
    for script in [
        "git merge -q --squash login; git commit -qm Login; echo more >> login.txt; git commit -qam More",
        "git merge -q --no-ff --no-edit login; git worktree remove -ff ../app-pm/login; git branch -qd login",
    ] {
        let (sandbox, id) = dispatched();
        sandbox.sh("app", script).ok();
        assert_eq!(sandbox.status_of(&id), "done", "after {script}");
    }
}

#[test]
fn a_merge_that_is_reset_by_hand_opens_its_task_again() {
    let (sandbox, id) = dispatched();
    sandbox.sh("app", "git merge -q login").ok();
    assert_eq!(sandbox.status_of(&id), "done");
    sandbox.sh("app", "git reset -q --hard HEAD~").ok();
    assert_eq!(sandbox.status_of(&id), "doing");
}

#[test]
fn a_landing_skips_neither_a_review_nor_the_open_tasks_in_an_epic() {
    let sandbox = Sandbox::project();
    let (risky, epic) = (sandbox.make("task add Risky --needs-review"), sandbox.make("task add Big --kind epic"));
    let story = sandbox.make(&format!("task add Part --parent {epic}"));
    sandbox.feature("risky", &format!("--task {risky}"), WORK);
    sandbox.feature("big", &format!("--task {epic}"), WORK);
    assert!(!sandbox.pm("task next").ok().contains("Part"));
    assert!(sandbox.pm_in("app-pm/big", "task next").ok().contains("Part"));

    sandbox.pm("feat merge risky").ok();
    sandbox.pm("feat merge big").ok();
    assert_eq!([&risky, &epic].map(|id| sandbox.status_of(id)), ["review", "doing"]);
    sandbox.pm(&format!("task done {story}")).ok();
    assert_eq!(sandbox.status_of(&epic), "done");
}

#[test]
fn a_task_that_was_damaged_when_its_feature_merged_closes_once_it_is_mended() {
    let (sandbox, id) = dispatched();
    let path = format!("app-pm/.pm/tasks/{id}.toml");
    let whole = sandbox.read(&path);
    sandbox.write(&path, &format!("{whole}oops = [\n"));
    sandbox.pm("feat merge login").refused("merged into `main`, but kept the feature");
    sandbox.write(&path, &whole);
    sandbox.sh("app", "pm feat merge login; pm task sweep").ok();
    assert_eq!(sandbox.status_of(&id), "done");
    assert_eq!(sandbox.each("what", "undo --list")[0], "the removal of app/login, whose work main had already");
}
