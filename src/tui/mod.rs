//! The dashboard. One loop owns the screen's state; everything slow happens off it.

mod actions;
mod app;
pub mod attach;
mod conversation;
mod feed;
mod jobs;
mod keys;
mod list;
mod overlay;
mod terminal;
mod theme;
mod view;

use std::time::Duration;

use crossterm::event::EventStream;
use futures_util::{StreamExt, future};
use tokio::signal::unix::{SignalKind, signal};

use self::app::App;
use self::feed::Feed;
use self::terminal::Screen;
use crate::model::{IoContext, Result};
use crate::ops::{Context, snapshot};

#[derive(Default)]
pub struct Options {
    /// A label for the header, such as the demo's.
    pub banner: Option<&'static str>,
}

pub fn run(cx: Context, options: Options) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().cannot("start the dashboard")?;
    runtime.block_on(async {
        let mut app = App::new(cx.clone(), snapshot::of_all(&cx), options)?;
        let outcome = show(&mut app, Feed::start(cx)?).await;
        // A merge must not be cut short because the person left.
        app.jobs.wait_for_all().await;
        outcome
    })
}

async fn show(app: &mut App, mut feed: Feed) -> Result<()> {
    let listen = |kind| signal(kind).cannot("handle signals");
    let (mut terminate, mut hangup) = (listen(SignalKind::terminate())?, listen(SignalKind::hangup())?);
    let mut interrupt = listen(SignalKind::interrupt())?;
    let mut screen = Screen::enter()?;
    let mut input = EventStream::new();
    while !app.is_finished() {
        if let Some(destination) = app.attach_to.take() {
            // The stream's reader would take keys that are meant for tmux.
            drop(input);
            let visit = attach::visit(app, &mut screen, &destination);
            app.report(visit);
            input = EventStream::new();
            continue;
        }
        screen.draw(|frame| view::draw(frame, app))?;
        feed.follow(app.conversation.wanted());
        let out_of_date = tokio::time::sleep(app.redraw_after().unwrap_or(Duration::MAX));
        tokio::select! {
            event = input.next() => {
                let Some(Ok(event)) = event else { break };
                app.handle(&event);
                // Typing faster than frames are drawn costs one frame, not one for each key.
                while app.attach_to.is_none() && let Some(Some(Ok(event))) = future::poll_immediate(input.next()).await {
                    app.handle(&event);
                }
            }
            Ok(()) = feed.snapshots.changed() => app.show(feed.snapshots.borrow_and_update().clone()),
            Ok(()) = feed.excerpts.changed() => app.conversation.show(feed.excerpts.borrow_and_update().clone()),
            finish = app.jobs.next() => finish(app),
            () = out_of_date => app.tick(),
            _ = terminate.recv() => break,
            _ = hangup.recv() => break,
            _ = interrupt.recv() => break,
        }
    }
    Ok(())
}
