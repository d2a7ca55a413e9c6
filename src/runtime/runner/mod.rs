//! The runner: the process in an agent's pane. It starts the harness, holds the agent's lock, alone
//! writes the agent's record, and wakes the harness for mail.
//!
//! Threads turn signals, bells and connections into events; one loop owns all state.

mod events;
mod limit;
mod mail;
mod parking;
mod relay;
mod requests;
mod startup;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::Receiver;

use self::events::{Event, Sources};
use self::limit::Limit;
use self::mail::Mail;
use self::parking::Parking;
use self::startup::Startup;
use crate::harness::{self, Harness, Input, Session, Site};
use crate::model::agent::{Conversation, Record, State};
use crate::model::dialog::Dialog;
use crate::model::evidence::{Evidence, Observation, Outcome, Stoppage};
use crate::model::launch::{Arrival, Launch};
use crate::model::{Failure, IoContext, Result, text};
use crate::ops::{Context, chores, context, cost, feat};
use crate::store::Project;
use crate::store::agent::AgentFiles;
use crate::sys::handoff;
use crate::sys::process::Family;
use crate::sys::socket::{Connection, Listener};
use crate::tmux::{self, Tag, Tmux};

/// How much of a pane is kept to show why a harness stopped.
const SCREEN_LINES: usize = 20;

struct Runner {
    cx: Context,
    project: Project,
    launch: Launch,
    harness: &'static dyn Harness,
    files: AgentFiles,
    record: Record,
    /// The record as it is on disk.
    published: Record,
    sources: Sources,
    events: Receiver<Event>,
    family: Family,
    hatch: Option<PathBuf>,
    /// None while the agent is parked.
    session: Option<Box<dyn Session>>,
    /// How often the harness has been started.
    starts: u64,
    mail: Mail,
    limit: Limit,
    /// The conversation that the ledger was last told of.
    counted: Option<Conversation>,
    startup: Startup,
    parking: Parking,
}

enum Ending {
    /// Someone asked, and that someone records it.
    Stopped,
    Died(String),
}

impl From<Failure> for Ending {
    fn from(failure: Failure) -> Self {
        Self::Died(failure.to_string())
    }
}

pub fn run(socket: &Path) -> Result<()> {
    let (launch, spawner): (Launch, _) = handoff::take(socket).cannot("collect the agent's launch")?;
    let refuse = spawner.responder().cannot("answer whoever started this agent")?;
    serve(launch, spawner).inspect_err(|failure| {
        let _ = refuse.respond(&Arrival::Exited(Stoppage { reason: failure.cause.clone(), screen: String::new() }));
    })
}

fn serve(launch: Launch, spawner: Connection) -> Result<()> {
    let (cx, agent) = (Context::from_env()?.acting_as(&context::person()), &launch.agent);
    let project = Project { name: agent.project.clone(), root: launch.root.clone() };
    let files = project.agent(&agent.scope, &agent.name);
    let _lock = files
        .claim_as_runner()?
        .ok_or_else(|| Failure::conflict(format!("{agent} is running already"), "attach to it"))?;
    let pane =
        tmux::own_pane().ok_or_else(|| Failure::invalid("a runner needs a tmux pane", "use `pm agent spawn`"))?;
    let listener = Listener::open_in(&cx.dirs.sockets()).cannot_at("listen in", &cx.dirs.sockets())?;

    // A fork that never comes up must not be taken for the conversation that it was to copy.
    let conversation = launch.resume.clone().filter(|_| !launch.fork);
    let before = conversation.as_ref().and_then(|_| files.record().ok()?).map_or_default(|record| record.evidence);
    // A rate limit outlasts a restart, and so does the wake at its end.
    let limit = before.outcome.filter(|outcome| matches!(outcome, Outcome::Limited(_)));
    let (last_line, resumption) = (before.last_line, before.resumption);
    let record = Record {
        harness: launch.harness.clone(),
        fingerprint: launch.fingerprint(),
        channel: String::new(),
        worktree: launch.worktree.clone(),
        pane,
        socket: listener.path().into(),
        since: cx.now(),
        forked_from: launch.resume.clone().filter(|_| launch.fork).map(as_it_is_now),
        evidence: Evidence { conversation, last_line, outcome: limit, resumption, ..Evidence::default() },
    };
    files.write_record(&record)?;
    Tmux::of(&record.pane).claim(&record.pane.id, &Tag::agent(&project.root, &agent.scope, &agent.name))?;

    let bell = project.inbox(&agent.scope, &agent.name).listen()?;
    let (sources, events) = events::open(listener, bell).cannot("start the runner")?;
    let harness = harness::adapter(&launch.harness);
    let mut runner = Runner {
        hatch: harness.facts().is_sandboxed.then(|| relay::open(&files, &sources)).transpose()?,
        family: Family::new().cannot("start the runner")?,
        published: record.clone(),
        session: None,
        starts: 0,
        mail: Mail::default(),
        limit: Limit::default(),
        counted: None,
        startup: Startup::awaited_by(spawner),
        parking: Parking::default(),
        cx,
        project,
        launch,
        harness,
        files,
        record,
        sources,
        events,
    };
    let Err(ending) = runner.run_until_end();
    runner.finish(ending);
    Ok(())
}

fn as_it_is_now(source: Conversation) -> Conversation {
    Conversation { bytes: source.transcript.metadata().ok().map(|file| file.len()), ..source }
}

impl Runner {
    fn run_until_end(&mut self) -> Result<!, Ending> {
        self.start_harness()?;
        loop {
            if let Some(broken) = self.record.evidence.ended.take() {
                return Err(Ending::Died(broken.reason));
            }
            self.tend_startup();
            self.tend_parking()?;
            self.tend_limit();
            self.tend_mail();
            self.publish();
            self.announce_arrival();
            while !self.take_event()? {}
        }
    }

    /// Waits for one event or deadline, and says whether it may have changed anything.
    fn take_event(&mut self) -> Result<bool, Ending> {
        let due = [self.mail.due, self.limit.due, self.startup.due(), self.parking.due].into_iter().flatten().min();
        match events::next(&self.events, due) {
            None | Some(Event::Mail) => {}
            Some(Event::Harness(input)) => return Ok(self.feed(input)),
            Some(Event::Posted(start, value)) => return Ok(start == self.starts && self.feed(Input::Own(value))),
            Some(Event::Request { id, request, responder }) => self.answer(id, request, responder)?,
            Some(Event::Relayed(command, caller)) => self.relay(command, caller),
            Some(Event::Knock) => self.parking.is_called_for = true,
            Some(Event::ChildChanged) => {
                let ending = self.family.reap().map(|how| Ending::Died(format!("{} {how}", self.launch.harness)));
                return ending.map_or(Ok(false), Err);
            }
            Some(Event::Ended) => return Err(Ending::Died("its pane was closed".into())),
        }
        Ok(true)
    }

    fn start_harness(&mut self) -> Result<()> {
        self.starts += 1;
        let (launch, dir, post) = (&self.launch, self.files.launch_dir(), self.sources.poster(self.starts));
        std::fs::create_dir_all(&dir).cannot_at("create", &dir)?;
        let site = Site {
            launch,
            pane: &self.record.pane,
            dir,
            socket: &self.record.socket,
            hatch: self.hatch.as_deref(),
            post,
        };
        let (command, session) = self.harness.start(&site)?;
        self.family.start_job(command).cannot(format_args!("run {}", launch.harness))?;
        self.session = Some(session);
        self.startup.begin();
        self.feed(Input::Started);
        Ok(())
    }

    /// Ends the harness and all that it started. Requests that come meanwhile are kept for later.
    fn end_harness(&mut self) {
        let (events, mut kept) = (&self.events, Vec::new());
        self.family.end_all(|pause| kept.extend(events.recv_timeout(pause).ok()));
        (self.session, self.starts) = (None, self.starts + 1);
        kept.into_iter().for_each(self.sources.sender());
    }

    fn session(&mut self) -> Result<&mut (dyn Session + 'static)> {
        let parked =
            || Failure::conflict(format!("{} is parked", self.launch.agent), "attach to it or send it a message first");
        self.session.as_deref_mut().ok_or_else(parked)
    }

    /// Gives the adapter an input, and says whether it saw anything in it.
    fn feed(&mut self, input: Input) -> bool {
        let observations = self.session.as_mut().map_or_default(|session| session.receive(input));
        let saw_any = !observations.is_empty();
        observations.into_iter().for_each(|observation| self.observe(observation));
        saw_any
    }

    fn observe(&mut self, observation: Observation) {
        self.record.forked_from.take_if(|_| matches!(observation, Observation::Prompted { .. }));
        match &observation {
            Observation::Prompted { by_person: true } => {
                (self.mail, self.record.evidence.unarmed) = (Mail::default(), None);
                let scope = self.project.scopes().get(&self.launch.agent.scope);
                // There is nobody to tell; a status that stays blocked shows for itself.
                let _ = scope.and_then(|scope| feat::unblock(&self.cx, &self.project, &scope, &self.launch.agent.name));
            }
            Observation::Prompted { by_person: false } => self.mail.waker.turn_started(),
            Observation::Unheard(words) => self.mail_instead(words),
            Observation::CameUp if self.must_await_screen() => return,
            Observation::DialogOpened(dialog) if self.allow_if_granted(dialog) => return,
            _ => {}
        }
        self.record.evidence.add(observation);
    }

    /// Answers for the person, if they said "always here" to this very command.
    fn allow_if_granted(&mut self, dialog: &Dialog) -> bool {
        let is_granted = dialog.command.as_ref().is_some_and(|command| self.project.grants().has(command));
        is_granted && self.session().and_then(|session| session.answer(dialog, &Dialog::yes())).is_ok()
    }

    /// Writes the record if it changed. A failed write, say on a full disk, is tried again next time.
    fn publish(&mut self) {
        if let Some(session) = &self.session {
            session.channel().clone_into(&mut self.record.channel);
        }
        if self.record == self.published {
            return;
        }
        let (was, is) = (self.published.evidence.state().0, self.record.evidence.state().0);
        // A parked agent has been waiting since it fell idle.
        if was != is && is != State::Parked {
            self.record.since = self.cx.now();
        }
        if self.files.write_record(&self.record).is_ok() {
            self.published.clone_from(&self.record);
        }
        if self.counted != self.record.evidence.conversation && self.launch.custom.is_none() {
            let noted = cost::note_conversation(&self.project, &self.launch.agent, &self.record);
            self.counted = noted.ok().and(self.record.evidence.conversation.clone());
        }
        if was == State::Busy && self.record.evidence.is_at_prompt() && self.launch.off_limits.is_some() {
            // A checkpoint is a bonus: one that fails is followed by the next turn's.
            let _ =
                self.family.run_beside(Command::new(&self.launch.pm).arg("checkpoint"), String::new(), |_, _, _| {});
        }
        // Chores wait for agents to fall quiet, and it takes a driver to tell of a need.
        if was != is
            && is != State::Busy
            && (self.project.chores().any() || (is.is_running() && !chores::has_driver(&self.cx)))
        {
            let _ = chores::summon_driver(&self.cx);
        }
    }

    fn finish(mut self, ending: Ending) {
        let ended = match ending {
            Ending::Stopped => None,
            Ending::Died(reason) => Some(Stoppage { reason, screen: self.screen() }),
        };
        let unheard = self.session.as_mut().map_or_default(|session| session.take_unheard());
        unheard.iter().chain(&self.parking.prompts).for_each(|words| self.mail_instead(words));
        self.end_harness();
        self.record.evidence.ended = ended;
        self.publish();
        self.announce_arrival();
    }

    fn tmux(&self) -> Tmux {
        Tmux::of(&self.record.pane)
    }

    fn screen(&self) -> String {
        text::tail(&self.tmux().capture(&self.record.pane.id, SCREEN_LINES).unwrap_or_default(), SCREEN_LINES)
    }
}
