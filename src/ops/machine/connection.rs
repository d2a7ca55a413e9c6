//! One ssh connection to another pm. Several orders can be under way on it at once.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};

use super::wire::{News, Order, Outcome, Request, Response};
use crate::model::machine::Machine;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::Context;
use crate::sys::{self, ssh};

const MAX_LINE_BYTES: u64 = 64 << 20;
/// For ssh to say why it ended.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// Who waits for the outcome of which order. None once the connection is over.
type Waiting = Arc<Mutex<Option<HashMap<u64, Sender<Outcome>>>>>;

/// Dropping it ends ssh.
#[derive(Debug)]
pub struct Connection {
    name: String,
    /// What the other pm calls its machine, and its version.
    pub id: String,
    pub version: String,
    ssh: Child,
    requests: Sender<String>,
    orders: AtomicU64,
    waiting: Waiting,
}

impl Connection {
    /// Longer than ssh's own wait, whose words say more.
    pub const OPENS_WITHIN: Duration = Duration::from_secs(15);

    /// Returns once the other pm has answered. `hear` then gets any news, and at last why the connection ended.
    pub fn open(machine: &Machine, patience: Duration, hear: impl Fn(Result<News>) + Send + 'static) -> Result<Self> {
        let mut command = ssh::command(&machine.target, &[&machine.program, "remote"], false);
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut ssh = command.spawn().cannot("run ssh").map_err(|failure| failure.hint("install OpenSSH's client"))?;
        let (mut input, output) = ssh.stdin.take().zip(ssh.stdout.take()).expect("both are piped");
        let (complaint, (requests, lines)) =
            (last_line(ssh.stderr.take().expect("it is piped")), mpsc::channel::<String>());
        // A machine that has stopped reading must hold nobody up.
        sys::detach(move || drop(lines.iter().try_for_each(|line| input.write_all(line.as_bytes()))));

        let (waiting, (greeted, greeting)) = (Arc::new(Mutex::new(Some(HashMap::new()))), mpsc::channel());
        let reader = Reader { machine: machine.clone(), complaint, waiting: waiting.clone() };
        sys::detach(move || reader.run(output, &greeted, hear));
        let (name, orders) = (machine.name.clone(), AtomicU64::default());
        let mut connection = Self { name, id: String::new(), version: String::new(), ssh, requests, orders, waiting };
        (connection.version, connection.id) =
            greeting.recv_timeout(patience).unwrap_or_else(|_| Err(silence(machine)))?;
        Ok(connection)
    }

    /// The one that this process keeps, or else one for this occasion.
    pub fn to(cx: &Context, machine: &Machine) -> Result<Arc<Self>> {
        match cx.links.get(&machine.name) {
            Some(link) => link.connection.ok_or_else(|| {
                let connecting =
                    || Failure::conflict(format!("{} has not answered yet", machine.name), "try again in a moment");
                link.sight.fault.unwrap_or_else(connecting)
            }),
            None => Self::open(machine, Self::OPENS_WITHIN, drop).map(Arc::new),
        }
    }

    pub fn request(&self, request: &Request) {
        let _ = self.requests.send(format!("{}\n", json!(request)));
    }

    /// The outer failure means that nobody here knows whether it was carried out.
    pub fn order(&self, cx: &Context, order: &Order, patience: Duration) -> Result<Result<Value>> {
        let (id, (done, outcome)) = (self.orders.fetch_add(1, Ordering::Relaxed), mpsc::channel());
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(|waiting| waiting.insert(id, done));
        self.request(&Request::Order { id, order: json!(order) });
        let Outcome { result, warnings } = outcome.recv_timeout(patience).map_err(|error| {
            let how =
                if error == RecvTimeoutError::Timeout { "has not answered" } else { "was cut off before it answered" };
            Failure::system(format!("{} {how}", self.name), "once it is back, look whether this was done")
        })?;
        warnings.into_iter().for_each(|warning| cx.warn(warning.context(format_args!("on {}", self.name))));
        Ok(result)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = (self.ssh.kill(), self.ssh.wait());
    }
}

pub fn silence(machine: &Machine) -> Failure {
    unreachable(machine, "it does not answer")
}

fn unreachable(machine: &Machine, why: &str) -> Failure {
    let hint = if why.contains("not found") || why.contains("No such file") {
        "install pm there, or add the machine with --pm and its path".into()
    } else {
        format!("check that `ssh {}` works without a prompt", machine.target)
    };
    Failure::system(format!("cannot reach {}: {why}", machine.name), hint)
}

struct Reader {
    machine: Machine,
    complaint: Receiver<String>,
    waiting: Waiting,
}

impl Reader {
    fn run(self, output: ChildStdout, greeted: &Sender<Result<(String, String)>>, hear: impl Fn(Result<News>)) {
        let (mut output, mut line, mut version) = (BufReader::new(output), Vec::new(), None);
        let waiting = || self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let ending = loop {
            line.clear();
            if output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).is_err() || !line.ends_with(b"\n") {
                let why = self.complaint.recv_timeout(LAST_WORDS).unwrap_or_else(|_| "the connection has ended".into());
                break unreachable(&self.machine, &why);
            }
            match (serde_json::from_slice(&line), &version) {
                (Ok(Response::Hello { pm, machine }), _) => {
                    drop(greeted.send(Ok((version.insert(pm).clone(), machine))))
                }
                (_, None) => {}
                (Ok(Response::News(news)), _) => hear(Ok(news)),
                (Ok(Response::Outcome { id, outcome }), _) => {
                    waiting().as_mut().and_then(|waiting| waiting.remove(&id)?.send(outcome).ok());
                }
                (Err(_), Some(version)) => {
                    let cause = format!("pm {version} on {} says what this pm does not understand", self.machine.name);
                    break Failure::conflict(cause, "update pm on both machines");
                }
            }
        };
        *waiting() = None;
        if version.is_some() { hear(Err(ending)) } else { drop(greeted.send(Err(ending))) }
    }
}

/// The last thing that `stream` says, once it has ended.
fn last_line(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (told, last) = mpsc::channel();
    let lines = BufReader::new(stream).lines().map_while(Result::ok).filter(|line| !line.trim().is_empty());
    sys::detach(move || drop(lines.last().map(|line| told.send(text::summary(&line)))));
    last
}
