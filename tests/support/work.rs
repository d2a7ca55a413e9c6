//! Features with work in them, and ways to tell that none of it was lost.

use super::{Sandbox, until};

pub const LOGIN: &str = "app-pm/login";

impl Sandbox {
    /// A project whose feature `login` has the agent `plain` and one commit.
    pub fn with_commit() -> Self {
        let sandbox = Self::project();
        sandbox.pm("feat new login --workflow solo").ok();
        sandbox.commit(LOGIN, "login.txt", "Log in");
        sandbox
    }

    /// Commits a file that holds `message`.
    pub fn commit(&self, dir: &str, file: &str, message: &str) {
        self.write(&format!("{dir}/{file}"), &format!("{message}\n"));
        self.sh(dir, &format!("git add '{file}' && git commit -qm '{message}'")).ok();
    }

    /// A feature with the agent `plain`, and a commit of what `script` does.
    pub fn feature(&self, name: &str, flags: &str, script: &str) {
        self.pm(&format!("feat new {name} --workflow solo {flags}")).ok();
        self.sh(&format!("app-pm/{name}"), &format!("{script}; git add -A; git commit -qm {name}")).ok();
    }

    /// Puts the job `j1` of `plain@login` on the schedule, with no worker.
    pub fn schedule_job(&self, state: &str) {
        let job = serde_json::json!({
            "id": "j1", "state": state, "request_id": "1", "title": "Part", "parent": "plain", "harness": "claude-code",
            "scope": { "id": self.scope("login")["id"], "name": "login" }, "start": "main", "created": "2026-01-01T00:00:00Z",
        });
        self.write("app-pm/.pm/local/landing/schedule.json", &serde_json::json!({ "jobs": [job] }).to_string());
    }

    pub fn set_ready(&self, feature: &str) {
        self.pm_as(&format!("plain@{feature}"), "feat summary write Done").ok();
        self.pm_as(&format!("plain@{feature}"), "feat status ready").ok();
    }

    /// Reads all of an agent's unread mail.
    pub fn mail(&self, agent: &str) -> String {
        let next = || Some(self.pm_as(agent, "msg read --json").json()["message"]["body"].as_str()?.to_owned() + "\n");
        std::iter::from_fn(next).collect()
    }

    /// The process of this sandbox's driver.
    pub fn driver(&self) -> String {
        self.sh("", "pgrep -f \"^[^ ]*pm driver $TMPDIR/\"").stdout.trim().replace('\n', " ")
    }

    /// Gives `login` a staged, an unstaged, an untracked and an ignored change.
    pub fn leave_unsaved_work(&self) {
        self.sh("app", "echo .env >> .git/info/exclude").ok();
        self.sh(LOGIN, "echo staged > a; git add a; echo unstaged > a; echo untracked > b; echo ignored > .env").ok();
    }

    /// A checkout's branch, commit, index and files.
    pub fn checkout_state(&self, dir: &str) -> String {
        let script = "git symbolic-ref HEAD; git rev-parse HEAD; git ls-files --stage; git status --porcelain --ignored
            find . -name .git -prune -o -type f -exec cksum {} + | sort";
        self.sh(dir, script).ok()
    }

    /// Makes the bare `remote.git` the origin of `app`.
    pub fn add_remote(&self) {
        self.sh("app", "git init -q --bare ~/remote.git; git remote add origin ~/remote.git; git push -qu origin main")
            .ok();
    }

    /// Has git drop all that no ref keeps.
    pub fn collect_git_garbage(&self) {
        self.sh("app", "git worktree prune && git reflog expire --expire=now --all && git gc -q --prune=now").ok();
    }

    pub fn await_spare(&self) {
        until("the spare checkout", || self.path("app-pm/.pm/local/spare/label.json").exists());
    }

    pub fn subjects(&self, range: &str) -> String {
        self.sh("app", &format!("git log --topo-order --format=%s {range}")).ok().replace('\n', ", ")
    }

    /// What `pm undo --list` offers, newest first, as ids.
    pub fn undoable(&self) -> Vec<String> {
        let listed = self.pm("undo --list --json").json();
        listed.as_array().unwrap().iter().map(|entry| entry["id"].as_str().unwrap().into()).collect()
    }
}
