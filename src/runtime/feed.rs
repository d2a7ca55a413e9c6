//! The thread that follows the files for a front end. Only its latest news is kept, so a slow or
//! hidden screen builds no backlog.

use std::sync::Arc;
use std::time::Duration;

use strum::{EnumCount, IntoEnumIterator};
use tokio::sync::watch;

use super::link::Keepers;
use super::watcher::{Change, Watcher};
use crate::model::Result;
use crate::model::address::Address;
use crate::model::snapshot::Snapshot;
use crate::ops::{Context, chores, machine, snapshot};

#[derive(Clone, Default, PartialEq)]
pub struct News {
    pub snapshot: Arc<Snapshot>,
    /// How often each other kind of file has changed.
    pub revisions: [u64; Change::COUNT],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    ThisMachine,
    EveryMachine,
}

pub struct Feed {
    /// It has an empty snapshot of no version until the first look.
    pub news: watch::Receiver<News>,
    followed: watch::Sender<Vec<Address>>,
    knock: Box<dyn Fn() + Send + Sync>,
}

struct Follower {
    cx: Context,
    watcher: Watcher,
    keepers: Option<Keepers>,
    followed: watch::Receiver<Vec<Address>>,
}

impl News {
    pub fn changes_since(&self, before: &Self) -> impl Iterator<Item = Change> {
        Change::iter().filter(|&change| self.revisions[change as usize] != before.revisions[change as usize])
    }
}

impl Feed {
    /// It rests for `breather` after each piece of news, which bounds what a storm of changes costs.
    pub fn start(cx: Context, reach: Reach, breather: Duration) -> Result<Self> {
        let (watcher, (told, news), (followed, wanted)) =
            (Watcher::new()?, watch::channel(News::default()), watch::channel(Vec::new()));
        let (knock, keepers) =
            (Box::new(watcher.knocker()), (reach == Reach::EveryMachine).then(|| Keepers::new(watcher.sender())));
        crate::sys::detach(move || Follower { cx, watcher, keepers, followed: wanted }.run(&told, breather));
        Ok(Self { news, followed, knock })
    }

    /// Also tells of these agents' conversations.
    pub fn follow(&self, agents: Vec<Address>) {
        if *self.followed.borrow() != agents {
            self.followed.send_replace(agents);
            (self.knock)();
        }
    }
}

impl Follower {
    fn run(mut self, told: &watch::Sender<News>, breather: Duration) {
        let (cx, mut news) = (&self.cx, News::default());
        let mut own = Arc::new(snapshot::of_all(cx));
        while !told.is_closed() {
            let followed = self.followed.borrow().clone();
            let transcript = |Address { name, scope, project }: &Address| {
                Some(own.scope(project, scope)?.agent(name)?.conversation.as_ref()?.transcript.clone())
            };
            self.watcher.follow(cx, &own, &followed.iter().filter_map(transcript).collect::<Vec<_>>());
            let has_others = self.keepers.as_mut().is_some_and(|keepers| keepers.tend(cx, &followed));
            let changes = self.watcher.wait(None);
            if changes.contains(&Change::State) {
                own = Arc::new(snapshot::of_all(cx));
                chores::replace_lost_driver(cx, &own);
            }
            if changes.contains(&Change::State) || changes.contains(&Change::Machines) {
                news.snapshot = if has_others { Arc::new(machine::as_known(cx, (*own).clone())) } else { own.clone() };
            }
            let is_counted =
                |change: &&Change| !matches!(change, Change::State | Change::Lock | Change::Machines | Change::Knock);
            changes.iter().filter(is_counted).for_each(|&change| news.revisions[change as usize] += 1);
            if *told.borrow() != news {
                told.send_replace(news.clone());
                std::thread::sleep(breather);
            }
        }
    }
}
