//! The runner: the process in an agent's pane. It starts the harness, holds the agent's lock, alone
//! writes the agent's record, and wakes the harness for mail.
//!
//! Threads turn signals, bells and connections into events; one loop owns all state.

mod events;
mod mail;
mod requests;
mod startup;

use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use self::events::Event;
use self::startup::Startup;
use crate::harness::{self, Input, Session, Site};
use crate::model::agent::{Record, State};
use crate::model::evidence::{Evidence, Observation, Stoppage};
use crate::model::launch::{Arrival, Launch};
use crate::model::waker::Waker;
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::agent::launch::RUNNER_VARIABLE;
use crate::ops::{Context, chores, context, feat};
use crate::store::Project;
use crate::store::agent::AgentFiles;
use crate::sys::handoff;
use crate::sys::process::Job;
use crate::sys::socket::Listener;
use crate::tmux::{self, Tag, Tmux};

/// How much of a pane is kept to show why a harness stopped.
const SCREEN_LINES: usize = 20;

struct Runner {
    cx: Context,
    project: Project,
    launch: Launch,
    files: AgentFiles,
    record: Record,
    /// The evidence as it is on disk.
    published: Evidence,
    session: Box<dyn Session>,
    job: Job,
    waker: Waker,
    /// When the waker wants to be asked again.
    mail_due: Option<Instant>,
    startup: Startup,
}

enum Ending {
    /// Someone asked, and that someone records it.
    Stopped,
    Died(String),
}

pub fn run(socket: &Path) -> Result<()> {
    let (launch, spawner): (Launch, _) = handoff::take(socket).cannot("collect the agent's launch")?;
    let refuse = spawner.responder().cannot("answer whoever started this agent")?;
    serve(launch, Startup::new(spawner)).inspect_err(|failure| {
        let _ = refuse.respond(&Arrival::Exited(Stoppage { reason: failure.cause.clone(), screen: String::new() }));
    })
}

fn serve(launch: Launch, startup: Startup) -> Result<()> {
    let (cx, agent) = (Context::from_env()?.acting_as(&context::person()), &launch.agent);
    let project = Project { name: agent.project.clone(), root: launch.root.clone() };
    let files = project.agent(&agent.scope, &agent.name);
    let _lock = files
        .claim_as_runner()?
        .ok_or_else(|| Failure::conflict(format!("{agent} is running already"), "attach to it"))?;
    let pane =
        tmux::own_pane().ok_or_else(|| Failure::invalid("a runner needs a tmux pane", "use `pm agent spawn`"))?;
    let listener = Listener::open_in(&cx.dirs.sockets()).cannot_at("listen in", &cx.dirs.sockets())?;

    let earlier = launch.resume.as_ref().and_then(|_| files.record().ok()?);
    let last_line = earlier.and_then(|record| record.evidence.last_line);
    let evidence = Evidence { conversation: launch.resume.clone(), last_line, ..Evidence::default() };
    let record =
        Record { harness: launch.harness.clone(), pane, socket: listener.path().into(), since: cx.now(), evidence };
    files.write_record(&record)?;
    Tmux::of(&record.pane).claim(&record.pane.id, &Tag::agent(&project.root, &agent.scope, &agent.name))?;

    let (sources, events) =
        events::open(listener, project.inbox(&agent.scope, &agent.name).listen()?).cannot("start the runner")?;
    let site = Site { launch: &launch, pane: &record.pane, dir: files.launch_dir(), post: sources.poster() };
    let (mut command, session) = harness::adapter(&launch.harness).start(site)?;
    command.current_dir(&launch.worktree).env(RUNNER_VARIABLE, &record.socket);
    let job = Job::start(command).cannot(format_args!("run {}", launch.harness))?;

    let (published, waker) = (record.evidence.clone(), Waker::default());
    let mut runner =
        Runner { cx, project, launch, files, record, published, session, job, waker, mail_due: None, startup };
    let ending = runner.run_until_end(&events);
    runner.finish(ending, &events);
    Ok(())
}

impl Runner {
    fn run_until_end(&mut self, events: &Receiver<Event>) -> Ending {
        self.feed(Input::Started);
        loop {
            self.tend_mail();
            self.tend_startup();
            self.publish();
            self.announce_arrival();
            // Other sessions' registries and the like cause events that change nothing here.
            loop {
                let due = self.mail_due.into_iter().chain(self.startup.due()).min();
                match events::next(events, due) {
                    None | Some(Event::Mail) => break,
                    Some(Event::Harness(input)) => {
                        if self.feed(input) {
                            break;
                        }
                    }
                    Some(Event::Request { id, request, responder }) => match self.answer(id, request, responder) {
                        Some(ending) => return ending,
                        None => break,
                    },
                    Some(Event::ChildChanged) => {
                        if let Some(how) = self.job.reap() {
                            return Ending::Died(format!("{} {how}", self.launch.harness));
                        }
                    }
                    Some(Event::Ended) => return Ending::Died("its pane was closed".into()),
                }
            }
        }
    }

    /// Gives the adapter an input, and says whether it saw anything in it.
    fn feed(&mut self, input: Input) -> bool {
        let observations = self.session.receive(input);
        let saw_any = !observations.is_empty();
        observations.into_iter().for_each(|observation| self.observe(observation));
        saw_any
    }

    fn observe(&mut self, observation: Observation) {
        match observation {
            Observation::Prompted { by_person: true } => {
                (self.waker, self.record.evidence.unarmed) = (Waker::default(), None);
                let scope = self.project.scopes().get(&self.launch.agent.scope);
                // There is nobody to tell; a status that stays blocked shows for itself.
                let _ = scope.and_then(|scope| feat::unblock(&self.cx, &self.project, &scope));
            }
            Observation::Prompted { by_person: false } => self.waker.turn_started(),
            _ => {}
        }
        self.record.evidence.add(observation);
    }

    /// Writes the record if it changed. A failed write, say on a full disk, is tried again next time.
    fn publish(&mut self) {
        if self.record.evidence == self.published {
            return;
        }
        let (was, is) = (self.published.state().0, self.record.evidence.state().0);
        if was != is {
            self.record.since = self.cx.now();
        }
        if self.files.write_record(&self.record).is_ok() {
            self.published.clone_from(&self.record.evidence);
        }
        // Chores wait for agents to fall quiet. This also brings back a driver that was killed.
        if was != is && is != State::Busy && self.project.chores().any() {
            let _ = chores::summon_driver(&self.cx);
        }
    }

    fn finish(mut self, ending: Ending, events: &Receiver<Event>) {
        let ended = match ending {
            Ending::Stopped => None,
            Ending::Died(reason) => Some(Stoppage { reason, screen: self.screen() }),
        };
        self.job.end_all(|pause| drop(events.recv_timeout(pause)));
        self.record.evidence.ended = ended;
        self.publish();
        self.announce_arrival();
    }

    fn screen(&self) -> String {
        let pane = &self.record.pane;
        text::tail(&Tmux::of(pane).capture(&pane.id, SCREEN_LINES).unwrap_or_default(), SCREEN_LINES)
    }
}
