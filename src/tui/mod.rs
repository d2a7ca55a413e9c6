//! The dashboard. One loop owns the screen's state; everything slow happens off it.

mod actions;
mod app;
pub mod attach;
mod browser;
mod canvas;
mod colour;
mod cursor;
mod frame;
mod input;
mod jobs;
mod keys;
mod list;
mod look;
mod overlay;
mod query;
mod tabs;
mod terminal;
mod theme;
mod views;
mod widgets;

use std::time::Duration;

use crossterm::event::EventStream;
use futures_util::{StreamExt, future};
use tokio::signal::unix::{SignalKind, signal};

pub use self::actions::{Action, groups as action_groups};
use self::app::App;
use self::terminal::Screen;
use crate::model::{IoContext, Result};
use crate::ops::{Context, chores, machine, snapshot};
use crate::runtime::feed::{Feed, Reach};
use crate::sys::bell::Bell;
use crate::tmux::{self, Tmux};

const BREATHER: Duration = Duration::from_millis(8);

#[derive(Default)]
pub struct Options {
    /// A label for the header, such as the demo's.
    pub banner: Option<&'static str>,
}

pub fn run(cx: Context, options: Options) -> Result<()> {
    crate::sys::heap::give_back_eagerly();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().cannot("start the dashboard")?;
    runtime.block_on(async {
        let mut app = App::new(cx.clone(), machine::as_known(&cx, snapshot::of_all(&cx)), options);
        relay_bells(&cx);
        crate::ops::digest::absent_since(&cx)
            .into_iter()
            .for_each(|left| actions::autopilot::show_digest(&mut app, Some(left)));
        let outcome = show(&mut app, Feed::start(cx, Reach::EveryMachine, BREATHER)?).await;
        let _ = app.cx.dirs.note_visit(app.cx.now());
        app.dismiss_overlays();
        // A merge must not be cut short because the person left.
        app.jobs.wait_for_all().await;
        outcome
    })
}

async fn show(app: &mut App, mut feed: Feed) -> Result<()> {
    let listen = |kind| signal(kind).cannot("handle signals");
    let (mut terminate, mut hangup) = (listen(SignalKind::terminate())?, listen(SignalKind::hangup())?);
    let (mut interrupt, mut quit) = (listen(SignalKind::interrupt())?, listen(SignalKind::quit())?);
    let mut screen = Screen::enter()?;
    let (mut input, mut noted) = (EventStream::new(), None);
    while !app.is_finished() {
        if let Some(errand) = app.errand.take() {
            // The stream's reader would take keys that are meant for the other program.
            drop(input);
            let outcome = errand(app, &mut screen);
            app.report(outcome);
            // Nor was a Ctrl-C in that program meant for pm.
            tokio::task::yield_now().await;
            (interrupt, quit) = (listen(SignalKind::interrupt())?, listen(SignalKind::quit())?);
            input = EventStream::new();
            continue;
        }
        screen.draw(app.look.takes_mouse, |frame| frame::draw(frame, app))?;
        feed.follow(Vec::from_iter(app.target().and_then(|target| target.address())));
        let out_of_date = tokio::time::sleep(app.redraw_after().unwrap_or(Duration::MAX));
        tokio::select! {
            event = input.next() => {
                let Some(Ok(event)) = event else { break };
                note_presence(&app.cx, &mut noted);
                app.handle(event);
                // Typing faster than frames are drawn costs one frame, not one for each key.
                while app.can_skip_frame() && let Some(Some(Ok(event))) = future::poll_immediate(input.next()).await {
                    app.handle(event);
                }
            }
            Ok(()) = feed.news.changed() => app.learn(feed.news.borrow_and_update().clone()),
            finish = app.jobs.next() => finish(app),
            () = out_of_date => app.tick(),
            _ = terminate.recv() => break,
            _ = hangup.recv() => break,
            _ = interrupt.recv() => break,
            _ = quit.recv() => break,
        }
    }
    Ok(())
}

/// A dashboard that is killed cannot note that it was left, so its use is noted now and then.
fn note_presence(cx: &Context, noted: &mut Option<std::time::Instant>) {
    if noted.is_none_or(|at| at.elapsed() > Duration::from_mins(5)) {
        *noted = Some(std::time::Instant::now());
        let _ = cx.dirs.note_visit(cx.now());
    }
}

/// The driver rings the terminals that are attached to its server. Any other hears of a need here.
fn relay_bells(cx: &Context) {
    if tmux::own_server().is_none_or(|server| Tmux::Socket(server).label() != cx.tmux.label()) {
        let dir = chores::need_bells(cx);
        crate::sys::detach(move || {
            let Ok(bell) = Bell::listen(&dir) else { return };
            while bell.wait(None).is_ok() {
                terminal::ring();
            }
        });
    }
}
