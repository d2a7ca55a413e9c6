//! The thread that follows the files for the dashboard. Only its latest news is kept, so a slow or
//! hidden screen builds no backlog.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use strum::EnumCount;
use tokio::sync::watch;

use crate::model::Result;
use crate::model::snapshot::Snapshot;
use crate::ops::{Context, chores, snapshot};
use crate::runtime::watcher::{Change, Watcher};

/// The rest after each snapshot, which bounds what a storm of changes costs.
const BREATHER: Duration = Duration::from_millis(8);

#[derive(Clone, Default, PartialEq)]
pub struct News {
    pub snapshot: Arc<Snapshot>,
    /// How often each other kind of file has changed.
    pub revisions: [u64; Change::COUNT],
}

pub struct Feed {
    pub news: watch::Receiver<News>,
    transcript: watch::Sender<Option<PathBuf>>,
    knock: Box<dyn Fn()>,
}

impl Feed {
    pub fn start(cx: Context) -> Result<Self> {
        let (watcher, (told, news), (transcript, wanted)) =
            (Watcher::new()?, watch::channel(News::default()), watch::channel(None));
        let knock = Box::new(watcher.knocker());
        crate::sys::detach(move || run(&cx, watcher, &told, &wanted));
        Ok(Self { news, transcript, knock })
    }

    pub fn follow(&self, transcript: Option<&Path>) {
        if self.transcript.borrow().as_deref() != transcript {
            self.transcript.send_replace(transcript.map(Into::into));
            (self.knock)();
        }
    }
}

fn run(cx: &Context, mut watcher: Watcher, told: &watch::Sender<News>, transcript: &watch::Receiver<Option<PathBuf>>) {
    let mut news = News { snapshot: Arc::new(snapshot::of_all(cx)), ..News::default() };
    while !told.is_closed() {
        let followed = transcript.borrow().clone();
        watcher.follow(cx, &news.snapshot, followed.as_deref());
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
            std::thread::sleep(BREATHER);
        }
    }
}
