//! The dashboard's state.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Options;
use super::actions::project;
use super::canvas::Spots;
use super::input::{Clicks, Stroke};
use super::jobs::Jobs;
use super::list::{List, Row, Target};
use super::look::Look;
use super::overlay::Overlay;
use super::overlay::notice::Notice;
use super::terminal::Screen;
use super::views::Views;
use crate::model::snapshot::Snapshot;
use crate::model::{Failure, Result};
use crate::ops::{Context, hold};
use crate::runtime::feed::News;
use crate::runtime::watcher::Change;

const TOAST_LASTS: Duration = Duration::from_secs(8);
pub const SPINNER_STEP: Duration = Duration::from_millis(100);

/// Work that needs the terminal itself. It returns what to say afterwards.
pub type Errand = Box<dyn FnOnce(&mut App, &mut Screen) -> Result<String>>;

pub struct Toast {
    pub text: String,
    pub is_refusal: bool,
    since: Instant,
}

pub struct App {
    pub cx: Context,
    pub options: Options,
    pub look: Look,
    /// How often the config has been read again.
    pub configured: u64,
    pub snapshot: Arc<Snapshot>,
    news: News,
    pub list: List,
    pub views: Views,
    /// Only the last is drawn and gets input.
    pub overlays: Vec<Box<dyn Overlay>>,
    pub toast: Option<Toast>,
    pub jobs: Jobs,
    pub errand: Option<Errand>,
    /// Of the latest frame.
    pub spots: Spots,
    pub clicks: Clicks,
    pub is_leaving: bool,
    /// The project on another machine in which a feature was last merged or deleted from here.
    pub changed_afar: Option<String>,
}

impl App {
    pub fn new(cx: Context, snapshot: Snapshot, options: Options) -> Self {
        let mut app = Self {
            options,
            look: Look::load(&cx),
            configured: 0,
            snapshot: Arc::new(snapshot),
            news: News::default(),
            list: List::default(),
            views: Views::default(),
            overlays: Vec::new(),
            toast: None,
            jobs: Jobs::new(cx.clone()),
            errand: None,
            spots: Spots::default(),
            clicks: Clicks::default(),
            is_leaving: false,
            changed_afar: None,
            cx,
        };
        app.list.rebuild(&app.snapshot);
        match app.cx.here().map(|here| here.map(|here| Row::of_scope(&here.project.name, &here.scope))) {
            Ok(Some(own)) if app.list.needs() == 0 => drop(app.list.select(&own)),
            Ok(None) => project::welcome(&mut app),
            _ => {}
        }
        if hold::is_recovery_due(&app.cx) {
            app.perform("Settling what was cut short", |cx| {
                hold::recover(cx);
                Ok(String::new())
            });
        }
        app
    }

    pub fn target(&self) -> Option<Target<'_>> {
        self.list.selected()?.target(&self.snapshot)
    }

    /// Differs once a file of that kind has changed.
    pub fn revision(&self, of: Change) -> u64 {
        self.news.revisions[of as usize]
    }

    pub fn learn(&mut self, news: News) {
        let configured = self.revision(Change::Config);
        (self.snapshot, self.news) = (news.snapshot.clone(), news);
        self.list.rebuild(&self.snapshot);
        if self.revision(Change::Config) != configured {
            self.reconfigure();
        }
        if let Some(reason) = self.overlays.last().and_then(|top| top.outdated(self))
            && let Some(mut top) = self.overlays.pop()
        {
            top.dismiss(self);
            self.refuse(reason);
        }
    }

    pub fn reconfigure(&mut self) {
        (self.look, self.configured) = (Look::load(&self.cx), self.configured + 1);
    }

    pub fn set_filter(&mut self, words: &str) {
        words.clone_into(&mut self.list.filter);
        self.list.rebuild(&self.snapshot);
        self.list.take_displacement();
    }

    pub fn open(&mut self, overlay: impl Overlay + 'static) {
        self.overlays.push(Box::new(overlay));
    }

    /// For what comes unasked: it waits behind anything that the person is typing in.
    pub fn open_behind(&mut self, overlay: impl Overlay + 'static) {
        self.overlays.insert(0, Box::new(overlay));
    }

    /// Gives the top overlay its input. False if there is none.
    pub fn tell_overlay(&mut self, stroke: &Stroke) -> bool {
        let Some(mut top) = self.overlays.pop() else { return false };
        // What it opens meanwhile goes above it, and what comes unasked below.
        let place = self.overlays.len();
        if top.handle(stroke, self).stays() {
            self.overlays.insert(place, top);
        }
        true
    }

    pub fn dismiss_overlays(&mut self) {
        std::mem::take(&mut self.overlays).iter_mut().for_each(|overlay| overlay.dismiss(self));
    }

    /// Does `work` off the screen's thread, and shows how it went.
    pub fn perform(
        &mut self,
        label: impl Into<String>,
        work: impl FnOnce(&Context) -> Result<String> + Send + 'static,
    ) {
        self.jobs.start(label, work, Self::report);
    }

    /// Gives the terminal to another program until that ends.
    pub fn lend(&mut self, other: impl FnOnce() -> Result<()> + 'static) {
        self.errand = Some(Box::new(|_, screen| screen.lend(other).map(|()| String::new())));
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_refusal: false, since: Instant::now() });
    }

    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.toast = Some(Toast { text: reason.into(), is_refusal: true, since: Instant::now() });
    }

    pub fn fail(&mut self, failure: Failure) {
        self.is_leaving = false;
        self.open_behind(Notice::of_failure(&failure));
    }

    pub fn warn(&mut self, warnings: Vec<Failure>) {
        self.is_leaving &= warnings.is_empty();
        warnings.iter().for_each(|warning| self.open_behind(Notice::of_warning(warning)));
    }

    /// Shows how something went. Several lines get a box, whose title is the first.
    pub fn report(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(done) if done.is_empty() => {}
            Ok(done) => match done.split_once('\n') {
                Some((title, text)) => self.open_behind(Notice::of_text(title, text)),
                None => self.say(done),
            },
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
