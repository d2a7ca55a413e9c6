//! The dashboard's state, and what input does to it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyEvent};

use super::Options;
use super::attach::Destination;
use super::conversation::Conversation;
use super::jobs::Jobs;
use super::keys::Keys;
use super::list::{List, Row, Target};
use super::overlay::{self, Flow, Overlay};
use super::theme::Theme;
use crate::model::snapshot::Snapshot;
use crate::model::workflow::Tier;
use crate::model::{Failure, Result};
use crate::ops::{Context, hold};
use crate::store::config;

const TOAST_LASTS: Duration = Duration::from_secs(8);
pub const SPINNER_STEP: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub enum Focus {
    List,
    Conversation,
}

pub struct Toast {
    pub text: String,
    pub is_refusal: bool,
    since: Instant,
}

pub struct App {
    pub cx: Context,
    pub options: Options,
    pub theme: Theme,
    pub keys: Keys,
    pub tmux_key: String,
    pub snapshot: Arc<Snapshot>,
    pub list: List,
    pub conversation: Conversation,
    pub focus: Focus,
    /// Drawn bottom up; only the top one gets input.
    pub overlays: Vec<Box<dyn Overlay>>,
    /// Text that was typed and not sent, by the field that it belongs in.
    pub drafts: HashMap<String, String>,
    pub toast: Option<Toast>,
    pub jobs: Jobs,
    pub attach_to: Option<Destination>,
    pub is_leaving: bool,
}

impl App {
    pub fn new(cx: Context, snapshot: Snapshot, options: Options) -> Result<Self> {
        let config = cx.config(None)?.global;
        let locate = |key: &[&str]| config::locate(&cx.dirs, None, Tier::Global, key);
        let mut app = Self {
            options,
            theme: Theme::load(&cx.dirs, config.dashboard.theme.as_deref(), &locate)?,
            keys: Keys::load(&config.keys, &locate)?,
            tmux_key: config.dashboard.tmux_key.unwrap_or_else(|| "a".into()),
            snapshot: Arc::default(),
            list: List::default(),
            conversation: Conversation::default(),
            focus: Focus::List,
            overlays: Vec::new(),
            drafts: HashMap::new(),
            toast: None,
            jobs: Jobs::new(cx.clone()),
            attach_to: None,
            is_leaving: false,
            cx,
        };
        app.show(Arc::new(snapshot));
        match app.cx.here().map(|here| here.map(|here| Row::of_scope(&here.project.name, &here.scope))) {
            Ok(Some(own)) if app.list.needs() == 0 => drop(app.list.select(&own)),
            Ok(None) => overlay::welcome::offer(&mut app),
            _ => {}
        }
        if hold::is_recovery_due(&app.cx) {
            let recover = |cx: &_| {
                hold::recover(cx);
                Ok(String::new())
            };
            app.jobs.start("Settling what was cut short", recover, Self::report);
        }
        app.follow_selection();
        Ok(app)
    }

    pub fn target(&self) -> Option<Target<'_>> {
        self.list.selected()?.target(&self.snapshot)
    }

    pub fn show(&mut self, snapshot: Arc<Snapshot>) {
        self.list.rebuild(&snapshot);
        self.snapshot = snapshot;
        self.follow_selection();
    }

    pub fn handle(&mut self, event: &Event) {
        if !matches!(event, Event::Key(_) | Event::Paste(_)) {
            return;
        }
        if let Some(mut top) = self.overlays.pop() {
            let place = self.overlays.len();
            if top.handle(event, self) == Flow::Stay {
                self.overlays.insert(place, top);
            }
        } else if let Event::Key(key) = event {
            self.press(key);
        }
        self.follow_selection();
    }

    fn press(&mut self, key: &KeyEvent) {
        let Some(action) = self.keys.action(key) else { return };
        (self.toast, self.is_leaving) = (None, false);
        if action.acts_on_row && self.list.take_displacement() {
            return self.refuse("The row under the cursor has just changed. Press again if you mean this one.");
        }
        self.list.settle();
        match (action.check)(self) {
            Ok(()) => (action.run)(self),
            Err(reason) => self.refuse(reason),
        }
    }

    fn follow_selection(&mut self) {
        self.conversation.turn_to(self.target().and_then(|target| target.address()));
    }

    pub fn open(&mut self, overlay: impl Overlay + 'static) {
        self.overlays.push(Box::new(overlay));
    }

    /// For what comes unasked: it waits behind anything that the person is typing in.
    pub fn open_behind(&mut self, overlay: impl Overlay + 'static) {
        self.overlays.insert(0, Box::new(overlay));
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_refusal: false, since: Instant::now() });
    }

    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.toast = Some(Toast { text: reason.into(), is_refusal: true, since: Instant::now() });
    }

    pub fn fail(&mut self, failure: Failure) {
        self.is_leaving = false;
        self.open_behind(overlay::notice::Notice::of_failure(&failure));
    }

    /// Shows how something went.
    pub fn report(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(done) if done.is_empty() => {}
            Ok(done) => self.say(done),
            Err(failure) => self.fail(failure),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.is_leaving && self.jobs.running.is_empty()
    }

    /// When the screen will be out of date with no event to say so.
    pub fn redraw_after(&self) -> Option<Duration> {
        let spinner = (!self.jobs.running.is_empty()).then_some(SPINNER_STEP);
        let toast = self.toast.as_ref().map(|toast| TOAST_LASTS.saturating_sub(toast.since.elapsed()));
        let ages = (self.list.needs() > 0).then_some(Duration::from_secs(60));
        spinner.or(toast).or(ages)
    }

    pub fn tick(&mut self) {
        self.toast.take_if(|toast| toast.since.elapsed() >= TOAST_LASTS);
    }
}
