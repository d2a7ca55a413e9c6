//! Headless Chromium at a phone's size. With `PHONE_PICTURES=DIR` it saves each screen that a test looks at.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{Sandbox, Server, eventually};

pub struct Phone {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Sandbox {
    /// Node, with a script of `tests/fixtures`.
    pub fn node(&self, script: &str) -> Command {
        let mut node = self.command("", which::which("node").unwrap().to_str().unwrap());
        node.arg(format!("{}/tests/fixtures/{script}", env!("CARGO_MANIFEST_DIR")));
        node
    }
}

impl Phone {
    pub fn new(sandbox: &Sandbox) -> Self {
        let mut node = sandbox.node("phone/browser.mjs");
        node.arg(which::which("chromium").unwrap()).args(std::env::var_os("PHONE_PICTURES"));
        let mut process = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    /// As after scanning the server's code.
    pub fn paired(sandbox: &Sandbox, server: &Server) -> Self {
        let mut phone = Self::new(sandbox);
        phone.open(&format!("{}/#pair={}", server.url, server.token)).see("at work in");
        phone
    }

    #[track_caller]
    pub fn step(&mut self, step: Value) -> Value {
        writeln!(self.process.stdin.as_ref().unwrap(), "{step}").unwrap();
        let mut answer: Value = serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap();
        assert!(answer["error"].is_null(), "{step}: {}", answer["error"].as_str().unwrap());
        answer["value"].take()
    }

    #[track_caller]
    fn then(&mut self, step: Value) -> &mut Self {
        self.step(step);
        self
    }

    #[track_caller]
    pub fn open(&mut self, url: &str) -> &mut Self {
        self.then(json!(["open", url]))
    }

    #[track_caller]
    pub fn reload(&mut self) -> &mut Self {
        self.then(json!(["reload"]))
    }

    /// The first button or link whose name holds this.
    #[track_caller]
    pub fn tap(&mut self, name: &str) -> &mut Self {
        self.then(json!(["tap", name]))
    }

    /// A button of the sheet that is open.
    #[track_caller]
    pub fn confirm(&mut self, name: &str) -> &mut Self {
        self.then(json!(["confirm", name]))
    }

    #[track_caller]
    pub fn type_in(&mut self, label: &str, text: &str) -> &mut Self {
        self.then(json!(["type", label, text]))
    }

    #[track_caller]
    pub fn choose(&mut self, label: &str, option: &str) -> &mut Self {
        self.then(json!(["choose", label, option]))
    }

    #[track_caller]
    pub fn tick(&mut self, label: &str) -> &mut Self {
        self.then(json!(["tick", label]))
    }

    #[track_caller]
    pub fn see(&mut self, text: &str) -> &mut Self {
        self.then(json!(["see", text]))
    }

    /// Checks that the screen fits.
    #[track_caller]
    pub fn look(&mut self, name: &str) -> &mut Self {
        self.then(json!(["look", name]))
    }

    #[track_caller]
    pub fn await_value(&mut self, script: &str, value: impl Into<Value>) -> &mut Self {
        let value = value.into();
        eventually(|| {
            Some(self.step(json!(["run", script])))
                .filter(|now| *now != value)
                .map_or(Ok(()), |now| Err(format!("{script} is {now}")))
        });
        self
    }
}

impl Drop for Phone {
    /// The script closes the browser at the end of its input.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
