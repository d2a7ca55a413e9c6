//! What a job leaves that no commit holds. The conformance tests run whole jobs.

use crate::support::Sandbox;

const WORK: &str = "app-pm/.pm/local/jobs/j1/work";

/// Ends a job of `plain@login` that has done `script`, and returns what its parent is told.
fn ended_after(sandbox: &Sandbox, script: &str) -> String {
    sandbox
        .sh(
            "app",
            &format!("echo out >> .git/info/exclude; git worktree add -qb pm-job-j1 ~/{WORK}; cd ~/{WORK}; {script}"),
        )
        .ok();
    sandbox.schedule_job("running");
    sandbox.pm("job cancel j1").ok();
    sandbox.mail("plain@login")
}

#[test]
fn ignored_files_go_to_the_trash_behind_all_else() {
    let sandbox = Sandbox::with_commit();
    sandbox.sh("app", "pm feat new other; pm feat delete other").ok();
    sandbox.sh("app", "echo conf >> .git/info/exclude; mkdir conf; echo copied > conf/a").ok();
    let told = ended_after(&sandbox, "cp -r ~/app/conf .; mkdir out; mkfifo out/pipe; echo precious > out/report");
    assert!(told.contains("files that git ignores: out/."), "{told}");
    assert!(!sandbox.path(WORK).exists());
    assert!(sandbox.pm("undo").ok().contains("app/other"));
    sandbox.pm(&format!("undo {}", sandbox.each("id", "undo --list")[0])).ok();
    assert_eq!(sandbox.read(&format!("{WORK}/out/report")), "precious\n");
}

#[test]
fn a_repository_of_its_own_keeps_the_worktree() {
    let sandbox = Sandbox::with_commit();
    let told = ended_after(&sandbox, "git init -q sub; cd sub; echo x > x; git add x; git commit -qm x");
    assert!(told.contains("repositories of their own in sub") && !told.contains("changed nothing"), "{told}");
    sandbox.pm("job apply j1").refused(WORK);
    assert_eq!(sandbox.read(&format!("{WORK}/sub/x")), "x\n");
}

#[test]
fn a_link_to_a_repository_is_only_a_link() {
    let sandbox = Sandbox::with_commit();
    ended_after(&sandbox, "ln -s ~/app lib");
    assert!(!sandbox.path(WORK).exists());
    assert_eq!(sandbox.sh("app", "git ls-tree --name-only pm-job-j1").ok(), "README.md\nlib");
}
