//! The thread that follows the files for a front end. Only its latest news is kept, so a slow or
//! hidden screen builds no backlog.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use strum::EnumCount;
use tokio::sync::watch;

use super::watcher::{Change, Watcher};
use crate::model::Result;
use crate::model::snapshot::Snapshot;
use crate::ops::{Context, chores, snapshot};

#[derive(Clone, Default, PartialEq)]
pub struct News {
    pub snapshot: Arc<Snapshot>,
    /// How often each other kind of file has changed.
    pub revisions: [u64; Change::COUNT],
}

pub struct Feed {
    /// It has an empty snapshot of no version until the first look.
    pub news: watch::Receiver<News>,
    transcripts: watch::Sender<Vec<PathBuf>>,
    knock: Box<dyn Fn() + Send + Sync>,
}

impl Feed {
    /// It rests for `breather` after each piece of news, which bounds what a storm of changes costs.
    pub fn start(cx: Context, breather: Duration) -> Result<Self> {
        let (watcher, (told, news), (transcripts, wanted)) =
            (Watcher::new()?, watch::channel(News::default()), watch::channel(Vec::new()));
        let knock = Box::new(watcher.knocker());
        crate::sys::detach(move || run(&cx, watcher, &told, &wanted, breather));
        Ok(Self { news, transcripts, knock })
    }

    pub fn follow(&self, transcripts: Vec<PathBuf>) {
        if *self.transcripts.borrow() != transcripts {
            self.transcripts.send_replace(transcripts);
            (self.knock)();
        }
    }
}

fn run(
    cx: &Context,
    mut watcher: Watcher,
    told: &watch::Sender<News>,
    transcripts: &watch::Receiver<Vec<PathBuf>>,
    breather: Duration,
) {
    let mut news = News { snapshot: Arc::new(snapshot::of_all(cx)), ..News::default() };
    while !told.is_closed() {
        let followed = transcripts.borrow().clone();
        watcher.follow(cx, &news.snapshot, &followed);
        let changes = watcher.wait(None);
        if changes.contains(&Change::State) {
            news.snapshot = Arc::new(snapshot::of_all(cx));
            chores::replace_lost_driver(cx, &news.snapshot);
        }
        for change in changes.iter().filter(|change| !matches!(change, Change::State | Change::Lock | Change::Knock)) {
            news.revisions[*change as usize] += 1;
        }
        if *told.borrow() != news {
            told.send_replace(news.clone());
            std::thread::sleep(breather);
        }
    }
}
