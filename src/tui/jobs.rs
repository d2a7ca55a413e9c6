//! Operations that run off the screen's thread. Each ends in a callback on it.

use std::time::Instant;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::app::App;
use crate::model::Result;
use crate::ops::Context;

type Finish = Box<dyn FnOnce(&mut App) + Send>;

pub struct Running {
    id: u64,
    pub label: String,
    pub since: Instant,
}

pub struct Jobs {
    cx: Context,
    pub running: Vec<Running>,
    started: u64,
    sender: UnboundedSender<(u64, Finish)>,
    finished: UnboundedReceiver<(u64, Finish)>,
}

impl Jobs {
    pub fn new(cx: Context) -> Self {
        let (sender, finished) = mpsc::unbounded_channel();
        Self { cx, running: Vec::new(), started: 0, sender, finished }
    }

    pub fn start<T: Send + 'static>(
        &mut self,
        label: impl Into<String>,
        work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        self.started += 1;
        let (id, cx, sender) = (self.started, self.cx.apart(), self.sender.clone());
        self.running.push(Running { id, label: label.into(), since: Instant::now() });
        crate::sys::detach(move || {
            let (result, warnings) = (work(&cx), cx.take_warnings());
            let finish = move |app: &mut App| {
                then(app, result);
                app.warn(warnings);
            };
            let _ = sender.send((id, Box::new(finish)));
        });
    }

    /// For another thread to have the screen drawn again.
    pub fn redrawer(&self) -> impl Fn() + Send + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send((0, Box::new(|_| {}))))
    }

    pub async fn next(&mut self) -> Finish {
        let (id, finish) = self.finished.recv().await.expect("this holds a sender");
        self.running.retain(|job| job.id != id);
        finish
    }

    pub async fn wait_for_all(&mut self) {
        while !self.running.is_empty() {
            drop(self.next().await);
        }
    }
}
