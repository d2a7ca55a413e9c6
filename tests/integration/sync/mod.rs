//! Two machines, each a sandbox, with bare repositories between them.

mod guards;
mod merging;
mod moving;

use std::path::PathBuf;

use crate::support::Sandbox;

const STATE: &str = "app-pm/.pm";

struct Remotes {
    dir: tempfile::TempDir,
}

impl Remotes {
    fn new() -> Self {
        Self { dir: tempfile::Builder::new().prefix("pm-").tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(format!("{name}.git"))
    }

    /// The URL of a new, empty repository.
    fn make(&self, by: &Sandbox, name: &str) -> String {
        by.sh("", &format!("git init -q --bare {}", self.url(name))).ok();
        self.url(name)
    }

    fn url(&self, name: &str) -> String {
        self.path(name).display().to_string()
    }

    /// Gives `app` an origin, and its state a remote.
    fn connect(&self, sandbox: &Sandbox) {
        sandbox
            .sh("app", &format!("git remote add origin {}; git push -qu origin main", self.make(sandbox, "code")))
            .ok();
        sandbox.pm(&format!("state init --remote {}", self.make(sandbox, "state"))).ok();
    }

    /// Another machine, on which what `first` pushes now is restored.
    fn second_machine(&self, first: &Sandbox) -> Sandbox {
        first.pm("state push").ok();
        let second = empty_machine();
        second.pm_in("", &format!("restore app --remote {}", self.url("state"))).ok();
        second
    }

    /// Every path and every line that a remote has ever held.
    fn history(&self, by: &Sandbox, name: &str) -> String {
        by.sh("", &format!("git -C {} log --all --patch", self.url(name))).ok()
    }

    /// Commits what `script` does to the project's state, as anyone who can push there could.
    fn tamper(&self, by: &Sandbox, script: &str) {
        let clone = format!("rm -rf clone; git clone -q -b pm-state {} clone; cd clone", self.url("state"));
        by.sh("", &format!("{clone}; {script}; git add -Af; git commit -qm tamper; git push -q")).ok();
    }
}

fn empty_machine() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::remove_dir_all(sandbox.path("app")).unwrap();
    sandbox
}

/// `app` on two machines, as `prepare` has left it on the first.
fn pair(prepare: impl FnOnce(&Sandbox)) -> (Sandbox, Sandbox, Remotes) {
    let (first, remotes) = (Sandbox::project(), Remotes::new());
    remotes.connect(&first);
    prepare(&first);
    let second = remotes.second_machine(&first);
    (first, second, remotes)
}

/// Returns all that the pull said.
fn carry(from: &Sandbox, to: &Sandbox) -> String {
    from.pm("state push").ok();
    let pulled = to.pm("state pull");
    pulled.stderr.clone() + &pulled.ok()
}

fn add_task(sandbox: &Sandbox, title: &str) -> String {
    sandbox.pm(&format!("task add '{title}' --json")).json()["id"].as_str().unwrap().into()
}

fn task_file(sandbox: &Sandbox, id: &str) -> toml::Table {
    sandbox.read(&format!("{STATE}/tasks/{id}.toml")).parse().unwrap()
}

fn status_of(sandbox: &Sandbox, id: &str) -> String {
    task_file(sandbox, id)["status"].as_str().unwrap().into()
}
