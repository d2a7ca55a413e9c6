//! An inbox: a queue for each sender, and a cursor for each queue.
//!
//! A queue is a directory of files numbered from 1 without gaps, which are never changed. A sender
//! claims the next number with a rename that cannot overwrite, so sending takes no lock. The end of
//! a queue is found by probing from its cursor, so nothing ever lists the history.

mod bundles;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Project, file, latest};
use crate::model::message::{Envelope, Message, Tally};
use crate::model::{Failure, IoContext, Result};
use crate::sys::bell::{self, Bell};
use crate::sys::lock::Lock;

const FENCE: &str = "+++\n";

pub struct Inbox {
    pub(super) dir: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub sender: String,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Default, Serialize, Deserialize)]
struct Cursors {
    /// How many of each sender's messages were read.
    read: BTreeMap<String, u64>,
    /// The sender whose message was read last.
    last: Option<String>,
}

impl Cursors {
    fn of(&self, sender: &str) -> u64 {
        self.read.get(sender).copied().unwrap_or_default()
    }
}

impl Project {
    pub fn inbox(&self, scope: &str, name: &str) -> Inbox {
        Inbox { dir: self.mail_dir().join(format!("{name}@{scope}")) }
    }

    /// The name and the scope of everyone who has an inbox.
    pub fn inbox_owners(&self) -> Result<Vec<(String, String)>> {
        let owner = |name: &String| name.split_once('@').map(|(name, scope)| (name.into(), scope.into()));
        Ok(file::names(&self.mail_dir(), "")?.iter().filter_map(owner).collect())
    }

    pub fn mail_dir(&self) -> PathBuf {
        self.root.join(".pm/local/mail")
    }
}

impl Inbox {
    /// Returns the message's number once it is on the disk, and wakes whoever waits.
    pub fn deliver(&self, envelope: &Envelope, body: &str) -> Result<u64> {
        let queue = self.dir.join(&envelope.from);
        let mut index = self.cursors()?.of(&envelope.from);
        let mut place = || {
            let header = toml::to_string(envelope).map_err(io::Error::other)?;
            let mut staged = file::stage(&queue, &format!("{FENCE}{header}{FENCE}{body}"))?;
            // The file's time orders it among other senders', and the kernel's own is too coarse.
            staged.as_file().set_modified(envelope.sent.try_into().map_err(io::Error::other)?)?;
            loop {
                index = end_of_queue(&queue, index) + 1;
                match staged.persist_noclobber(numbered(&queue, index)) {
                    Ok(_) => return file::sync_dir(&queue),
                    Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => staged = taken.file,
                    Err(failed) => return Err(failed.error),
                }
            }
        };
        place().cannot_at("write a message in", &queue)?;
        self.announce();
        Ok(index)
    }

    pub fn exists(&self) -> bool {
        self.dir.is_dir()
    }

    pub fn queues(&self) -> Result<Vec<Queue>> {
        self.queues_from(&self.cursors()?)
    }

    pub fn tally(&self) -> Result<Tally> {
        Ok(self.queues()?.iter().map(|queue| queue.tally).sum())
    }

    /// The queues with unread messages, the one that has waited longest first.
    pub fn pending(&self) -> Result<Vec<Queue>> {
        self.pending_from(&self.cursors()?)
    }

    /// Reads the next unread message, of `sender` or else of whoever has waited longest.
    pub fn take(&self, sender: Option<&str>) -> Result<Option<Message>> {
        if !self.exists() {
            return Ok(None);
        }
        let _lock = Lock::acquire(&self.dir.join("lock"), 0).cannot_at("lock", &self.dir)?;
        let mut cursors = self.cursors()?;
        let mut pending = self.pending_from(&cursors)?.into_iter();
        let Some(queue) = pending.find(|queue| sender.is_none_or(|sender| queue.sender == sender)) else {
            return Ok(None);
        };
        let index = queue.tally.read + 1;
        let message = self.load(&queue.sender, index);
        // A damaged message is reported and passed, or it would hold up all behind it.
        cursors.read.insert(queue.sender.clone(), index);
        cursors.last = Some(queue.sender);
        // After a power cut a few messages may be unread again, which suits a reader whose turn was lost too.
        latest::write_unflushed(&self.cursors_path(), &cursors)?;
        self.announce();
        message.map(Some)
    }

    /// The number of the message that was held under `id`, if it is among those that `sender` has sent since `due`.
    pub fn find_held(&self, sender: &str, id: &str, due: jiff::Timestamp) -> Result<Option<u64>> {
        let sent = self.queues()?.into_iter().find(|queue| queue.sender == sender).map_or(0, |queue| queue.tally.sent);
        let mut recent = (1..=sent)
            .rev()
            .flat_map(|index| self.load(sender, index))
            .take_while(|message| message.envelope.sent >= due);
        Ok(recent.find(|message| message.envelope.held_as.as_deref() == Some(id)).map(|message| message.index))
    }

    /// How many of a queue's messages were sent before `moment`.
    pub fn count_before(&self, queue: &Queue, moment: jiff::Timestamp) -> u64 {
        let (mut before, mut not_before) = (0, queue.tally.sent + 1);
        while not_before - before > 1 {
            let middle = before.midpoint(not_before);
            let is_before = self.load(&queue.sender, middle).is_ok_and(|message| message.envelope.sent < moment);
            *(if is_before { &mut before } else { &mut not_before }) = middle;
        }
        before
    }

    pub fn last_read(&self) -> Result<Option<Message>> {
        let cursors = self.cursors()?;
        cursors.last.as_ref().map(|sender| self.load(sender, cursors.of(sender))).transpose()
    }

    pub fn load(&self, sender: &str, index: u64) -> Result<Message> {
        let path = numbered(&self.dir.join(sender), index);
        let text = file::read(&path)?.ok_or_else(|| {
            Failure::not_found(format!("there is no message {index} from {sender}"), "see `pm msg list`")
        })?;
        let (header, body) = (text.strip_prefix(FENCE).and_then(|rest| rest.split_once(&format!("\n{FENCE}"))))
            .ok_or_else(|| file::unreadable(&path, 1, "the header between `+++` lines is missing"))?;
        // The newline stands for the opening fence, so that an error names the right line.
        let envelope = file::parse_toml(&format!("\n{header}"), &path)?;
        Ok(Message { envelope, index, body: body.into() })
    }

    /// A bell that rings whenever a message arrives or is read.
    pub fn listen(&self) -> Result<Bell> {
        file::create_dir(&self.dir).and_then(|()| Bell::listen(&self.dir.join("bells"))).cannot_at("wait in", &self.dir)
    }

    fn announce(&self) {
        bell::ring(&self.dir.join("bells"));
        // One file for the whole project, so that a dashboard needs no watch on each queue.
        let _ = File::create(self.dir.with_file_name("changed"));
    }

    fn queues_from(&self, cursors: &Cursors) -> Result<Vec<Queue>> {
        let queue = |sender: String| {
            let read = cursors.of(&sender);
            Queue { tally: Tally { sent: end_of_queue(&self.dir.join(&sender), read), read }, sender }
        };
        Ok(file::names(&self.dir, "")?.into_iter().filter(|name| name.contains('@')).map(queue).collect())
    }

    fn pending_from(&self, cursors: &Cursors) -> Result<Vec<Queue>> {
        let mut pending = self.queues_from(cursors)?;
        pending.retain(|queue| queue.tally.unread() > 0);
        pending.sort_by_cached_key(|queue| {
            let first = numbered(&self.dir.join(&queue.sender), queue.tally.read + 1);
            fs::metadata(first).and_then(|first| first.modified()).ok()
        });
        Ok(pending)
    }

    fn cursors(&self) -> Result<Cursors> {
        Ok(latest::read(&self.cursors_path())?.unwrap_or_default())
    }

    fn cursors_path(&self) -> PathBuf {
        self.dir.join("cursors.json")
    }
}

fn numbered(queue: &Path, index: u64) -> PathBuf {
    queue.join(format!("{index:06}.md"))
}

/// The last number in `queue`, given that all up to `known` were there.
fn end_of_queue(queue: &Path, mut known: u64) -> u64 {
    let exists = |index| numbered(queue, index).exists();
    let mut stride = 1;
    while exists(known + stride) {
        known += stride;
        stride *= 2;
    }
    while stride > 1 {
        stride /= 2;
        if exists(known + stride) {
            known += stride;
        }
    }
    known
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probing_finds_the_end_from_any_cursor() {
        let queue = tempfile::tempdir().unwrap();
        for last in 1..70 {
            fs::write(numbered(queue.path(), last), "").unwrap();
            assert!((0..=last).all(|cursor| end_of_queue(queue.path(), cursor) == last), "{last}");
        }
    }
}
