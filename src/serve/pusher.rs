//! Pushes each new need to the devices.

use std::time::Duration;

use super::Server;
use crate::model::push::Notice;
use crate::ops::serve::push;
use crate::runtime::novelty::Novelty;

/// Someone at the desk has answered by then.
const SETTLES: Duration = Duration::from_secs(4);

pub async fn run(server: &Server) {
    let (mut novelty, mut news) = (Novelty::new(server.cx.dirs.serve().told(), SETTLES), server.feed.news.clone());
    let mut due = None;
    loop {
        tokio::select! {
            changed = news.changed() => if changed.is_err() { return },
            () = tokio::time::sleep_until(due.unwrap_or_else(tokio::time::Instant::now)), if due.is_some() => {}
        }
        let (cx, snapshot) = (server.cx.apart(), news.borrow_and_update().snapshot.clone());
        for notice in novelty.sift(&cx, &snapshot).into_iter().filter_map(|(project, scope)| Notice::of(project, scope))
        {
            let cx = cx.apart();
            crate::sys::detach(move || {
                push::tell_all(&cx, &notice);
                cx.take_warnings().iter().for_each(|warning| cx.dirs.serve().log(&warning.to_string()));
            });
        }
        due = novelty.due().map(Into::into);
    }
}
