use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;

use super::{eventually, until};

pub const PM: &str = env!("CARGO_BIN_EXE_pm");
/// Set by a program that removes the files of all its sandboxes itself.
pub static KEEPS_FILES: AtomicBool = AtomicBool::new(false);
/// The server that pm uses, and the one that stands for the person's terminal.
const SERVERS: [&str; 2] = ["pm", "outer"];

/// Agents that do nothing, so that a test can act for them.
const STAND_INS: &str = "[harness.custom.stand-in]\ncommand = ['cat']\n[agents.harness]\n'*' = 'stand-in'\n";

pub struct Sandbox {
    _scratch: tempfile::TempDir,
    pub home: PathBuf,
    pub env: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Ran {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// A home with the repository `app`, which is not yet a project.
    pub fn new() -> Self {
        let scratch =
            tempfile::Builder::new().prefix("pm-").disable_cleanup(KEEPS_FILES.load(Relaxed)).tempdir().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let [home, bin, tmp] = ["home", "bin", "tmp"].map(|name| top.join(name));
        [&home, &bin, &tmp].iter().for_each(|dir| fs::create_dir(dir).unwrap());
        let text = |path: &Path| path.display().to_string();
        let env = [
            ("HOME", text(&home)),
            ("PATH", format!("{}:/usr/bin:/bin", bin.display())),
            ("TMPDIR", text(&tmp)),
            ("TMUX_TMPDIR", text(&tmp)),
            ("XDG_RUNTIME_DIR", text(&tmp)),
            ("PM_TMUX_SERVER", SERVERS[0].into()),
            ("USER", "person".into()),
            ("SHELL", "/bin/sh".into()),
            ("TERM", "xterm-256color".into()),
            ("COLORTERM", "truecolor".into()),
            ("LANG", "C.UTF-8".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            // Several harnesses that start at once on a busy machine can take longer than pm allows.
            ("PM_TEST_START_SECONDS", "80".into()),
        ];
        let sandbox = Self { _scratch: scratch, home, env: env.map(|(name, value)| (name.into(), value)).into() };
        sandbox.install(Path::new(PM));
        ["git", "tmux"].iter().for_each(|tool| sandbox.install(&which::which(tool).expect(tool)));
        // No test may reach the desktop or the private network of whoever runs it.
        sandbox.write("../bin/tailscale", "#!/bin/sh\nexit 1\n");
        sandbox.write("../bin/notify-send", "#!/bin/sh\nprintf '%s|' \"$@\" >>~/desktop; echo >>~/desktop\n");
        sandbox.write(".gitconfig", "[user]\nname = Test\nemail = test@localhost\n[init]\ndefaultBranch = main\n");
        // tmux starts login shells, for which the system resets the path.
        sandbox.write(".profile", &format!("PATH='{}'", sandbox.env["PATH"]));
        sandbox.write(".config/pm/config.toml", STAND_INS);
        sandbox.repository("app");
        sandbox
    }

    /// `app` as a project with no orchestrator. Its features are in `app-pm`.
    pub fn project() -> Self {
        let sandbox = Self::new();
        sandbox.pm("register --no-main").ok();
        sandbox
    }

    /// Runs `test` in a fresh sandbox for the machine's tmux, and for each other that `tests/run` has installed.
    pub fn on_each_tmux(test: impl Fn(&Self) + Sync) {
        let others = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/target/tmux")).into_iter().flatten().flatten();
        for tmux in [which::which("tmux").unwrap()].into_iter().chain(others.map(|dir| dir.path().join("bin/tmux"))) {
            let sandbox = Self::new();
            sandbox.sh("", &format!("ln -sf '{}' ../bin/tmux", tmux.display())).ok();
            let thread = std::thread::Builder::new().name(sandbox.sh("", "tmux -V").ok());
            std::thread::scope(|threads| drop(thread.spawn_scoped(threads, || test(&sandbox))));
        }
    }

    /// Adds to the global config.
    pub fn configure(&self, key: &str, value: &str) {
        self.pm_in("", &format!("config set --global {key} {}", shell_words::quote(value))).ok();
    }

    pub fn repository(&self, name: &str) {
        self.write(&format!("{name}/README.md"), "hello\n");
        self.sh(name, "git init -q && git add . && git commit -qm start").ok();
    }

    /// Puts a program on the sandbox's `PATH`.
    pub fn install(&self, program: &Path) {
        let link = self.home.with_file_name("bin").join(program.file_name().unwrap());
        symlink(program, &link).or_else(|error| fs::read_link(&link).map(drop).map_err(|_| error)).unwrap();
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.join(relative)
    }

    pub fn write(&self, relative: &str, content: &str) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        // Some of `bin` is links to this machine's own programs.
        let is_outside = |real: PathBuf| !real.starts_with(self.home.parent().unwrap());
        assert!(!path.canonicalize().is_ok_and(is_outside), "{relative} leads out of the sandbox");
        fs::write(&path, content).unwrap();
        if content.starts_with("#!") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    #[track_caller]
    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).expect(relative)
    }

    /// Makes every agent run `script` with sh.
    pub fn script_agents(&self, script: &str) {
        self.write("agent.sh", script);
        self.write(
            ".config/pm/config.toml",
            &STAND_INS.replace("'cat'", &format!("'sh', {:?}", self.path("agent.sh"))),
        );
    }

    pub fn command(&self, dir: &str, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path(dir)).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    pub fn sh(&self, dir: &str, script: &str) -> Ran {
        Ran::of(self.command(dir, "sh").args(["-ec", script]), b"")
    }

    /// pm, as the person in the main checkout. `line` is split as a shell would.
    pub fn pm(&self, line: &str) -> Ran {
        self.pm_in("app", line)
    }

    pub fn pm_in(&self, dir: &str, line: &str) -> Ran {
        Ran::of(self.command(dir, PM).args(shell_words::split(line).unwrap()), b"")
    }

    /// pm, as the agent `name@scope` of `app`.
    pub fn pm_as(&self, agent: &str, line: &str) -> Ran {
        Ran::of(&mut self.command_as(agent, line), b"")
    }

    pub fn command_as(&self, agent: &str, line: &str) -> Command {
        let (name, scope) = agent.split_once('@').unwrap();
        let mut command = self.command("", PM);
        command.env("PM_AGENT_NAME", name).env("PM_AGENT_WORKTREE", self.path("app-pm").join(scope));
        command.args(shell_words::split(line).unwrap());
        command
    }

    /// tmux, on pm's server.
    pub fn tmux(&self, args: &[&str]) -> Ran {
        self.tmux_on(SERVERS[0], args)
    }

    pub fn tmux_on(&self, server: &str, args: &[&str]) -> Ran {
        Ran::of(self.command("", "tmux").args(["-u", "-L", server]).args(args), b"")
    }

    pub fn sessions(&self) -> Vec<String> {
        self.tmux(&["list-sessions", "-F", "#{session_name}"]).stdout.lines().map(Into::into).collect()
    }

    /// A scope of `app` as `pm status --json` has it, or null.
    pub fn scope(&self, name: &str) -> Value {
        named(&self.pm("status --json").json()["projects"][0]["scopes"], name)
    }

    pub fn agent(&self, agent: &str) -> Value {
        let (name, scope) = agent.split_once('@').unwrap();
        named(&self.scope(scope)["agents"], name)
    }

    pub fn pane(&self, agent: &str) -> String {
        self.agent(agent)["pane"].as_str().expect("a running agent has a pane").into()
    }

    pub fn screen_of(&self, agent: &str) -> String {
        let pane = self.agent(agent)["pane"].as_str().map(String::from);
        pane.map_or_default(|pane| self.tmux(&["capture-pane", "-p", "-t", &pane]).stdout)
    }

    #[track_caller]
    pub fn await_agent(&self, agent: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(|| {
            let now = self.agent(agent);
            if holds(&now) { Ok(now) } else { Err(format!("{agent} is {now:#}\n{}", self.screen_of(agent))) }
        })
    }

    #[track_caller]
    pub fn await_state(&self, agent: &str, state: &str) -> Value {
        self.await_agent(agent, |now| now["state"] == state)
    }

    #[track_caller]
    pub fn await_scope(&self, name: &str, field: &str, value: impl Into<Value>) -> Value {
        let value = value.into();
        eventually(|| {
            let now = self.scope(name);
            if now[field] == value { Ok(now) } else { Err(format!("{field} is not {value} in {now:#}")) }
        })
    }

    #[track_caller]
    pub fn await_screen(&self, agent: &str, text: &str) {
        eventually(|| Some(self.screen_of(agent)).filter(|screen| !screen.contains(text)).map_or(Ok(()), Err));
    }

    pub fn is_alive(&self, pid: &str) -> bool {
        let state = Ran::of(self.command("", "ps").args(["-o", "stat=", "-p", pid.trim()]), b"").stdout;
        !state.trim().is_empty() && !state.trim().starts_with('Z')
    }
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Sandbox {
    /// A runner ends all that it started before it exits, so waiting for the panes' processes is enough.
    fn drop(&mut self) {
        for server in SERVERS.into_iter().rev() {
            let pids = self.tmux_on(server, &["list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid}}"]).stdout;
            self.tmux_on(server, &["kill-server"]);
            pids.split_whitespace().for_each(|pid| until("a pane's process to end", || !self.is_alive(pid)));
        }
        // A driver with a chore left outlives its server. Its socket's path tells that it is this sandbox's.
        // So does the path of the daemon that codex starts for a session of the person's own.
        let own = format!("pm driver {}/|^{}/.codex/", self.env["XDG_RUNTIME_DIR"], self.home.display());
        let pids = Ran::of(self.command("", "pgrep").args(["-f", &own]), b"").stdout;
        for pid in pids.split_whitespace() {
            self.sh("", &format!("kill {pid}"));
            until("a daemon to end", || !self.is_alive(pid));
        }
    }
}

fn named(items: &Value, name: &str) -> Value {
    items.as_array().into_iter().flatten().find(|item| item["name"] == name).cloned().unwrap_or_default()
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command may refuse its input without reading all of it.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { succeeded: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Its output, without the final newline.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.succeeded, "failed: {}{}", self.stdout, self.stderr);
        self.stdout.trim_end_matches('\n').into()
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// It must have failed with a next step, and with `cause` in what it said.
    #[track_caller]
    pub fn refused(self, cause: &str) {
        assert!(!self.succeeded, "succeeded: {}", self.stdout);
        assert!(self.stderr.contains(cause) && self.stderr.contains("hint: "), "not `{cause}`: {}", self.stderr);
    }
}
