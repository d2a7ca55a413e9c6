//! `pm remote`: the end of an ssh connection at which another pm's orders are carried out, as the person's.

use std::io::{self, BufRead, Write};
use std::time::Duration;

use futures_util::future::OptionFuture;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::feed::{self, Feed, Reach};
use super::link::PULSE;
use crate::model::release::VERSION;
use crate::model::{Failure, IoContext, Result};
use crate::ops::machine::wire::{News, Order, Outcome, Request, Response};
use crate::ops::{Context, chores, context, machine, snapshot};

const BREATHER: Duration = Duration::from_millis(30);
/// sshd can take hours to find out that the other machine has gone.
const PULSES_MISSED: u32 = 6;

/// Returns when the other side has gone, and the orders under way are carried out.
pub fn run(cx: &Context) -> Result<()> {
    let cx = cx.acting_as(&context::person());
    // The line's end closes whatever a login shell has printed.
    io::stdout().write_all(b"\n").cannot("write the output")?;
    say(&Response::Hello { pm: VERSION.into(), machine: cx.dirs.machine()? });
    let (heard, requests) = mpsc::unbounded_channel();
    crate::sys::detach(move || {
        let lines = io::stdin().lock().lines().map_while(Result::ok);
        let _ = lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|request| heard.send(request));
    });
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().cannot("start")?;
    runtime.block_on(serve(&cx, requests))
}

async fn serve(cx: &Context, mut requests: mpsc::UnboundedReceiver<Request>) -> Result<()> {
    let (mut feed, mut told) = (None::<Feed>, feed::News::default());
    let mut deadline = None;
    loop {
        let news = async {
            let news = &mut feed.as_mut()?.news;
            news.changed().await.ok().map(|()| news.borrow_and_update().clone())
        };
        tokio::select! {
            request = requests.recv() => match request {
                None => return Ok(()),
                Some(Request::Follow(agents)) => {
                    let following = feed.take().map_or_else(|| Feed::start(cx.clone(), Reach::ThisMachine, BREATHER), Ok)?;
                    feed.insert(following).follow(agents);
                    deadline = Some(tokio::time::Instant::now() + PULSES_MISSED * PULSE);
                    say(&Response::News(News::default()));
                }
                Some(Request::Order { id, order }) => {
                    let cx = cx.apart();
                    tokio::task::spawn_blocking(move || {
                        let outcome = Outcome { result: carry_out(&cx, order), warnings: cx.take_warnings() };
                        say(&Response::Outcome { id, outcome });
                    });
                }
            },
            Some(now) = news => {
                let snapshot = (now.snapshot != told.snapshot).then(|| now.snapshot.clone());
                say(&Response::News(News { snapshot, changes: now.changes_since(&told).map(|change| change.to_string()).collect() }));
                told = now;
            }
            Some(()) = OptionFuture::from(deadline.map(tokio::time::sleep_until)) => return Ok(()),
        }
    }
}

fn carry_out(cx: &Context, order: Value) -> Result<Value> {
    let unknown = |_| Failure::conflict(format!("pm {VERSION} there cannot do that"), "update pm on both machines");
    match serde_json::from_value(order).map_err(unknown)? {
        Order::Snapshot => {
            let now = snapshot::of_all(cx);
            chores::replace_lost_driver(cx, &now);
            Ok(json!(now))
        }
        Order::Call { project, call } => call.make_here(cx, &project),
        Order::Mail(parcel) => machine::receive(cx, parcel).map(|sent| json!(sent)),
    }
}

/// If it cannot be written, the input has ended too.
fn say(response: &Response) {
    let _ = serde_json::to_string(response).map(|line| io::stdout().lock().write_all((line + "\n").as_bytes()));
}
