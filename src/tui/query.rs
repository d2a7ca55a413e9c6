//! Something that a view reads off the screen's thread. The view asks each time that it is drawn,
//! and the work is done only when the question has changed: one at a time, and then only the latest.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::app::App;
use crate::model::{Failure, Result};
use crate::ops::Context;

type Work<K, T> = Box<dyn FnOnce(&Context, &K) -> Result<T> + Send>;

pub struct Answer<K, T> {
    pub question: K,
    /// The default, if the work failed.
    pub value: T,
    /// Why it failed, or what it had to leave out.
    pub fault: Option<Failure>,
}

pub struct Query<K, T> {
    asked: Option<K>,
    shared: Arc<Mutex<Shared<K, T>>>,
}

struct Shared<K, T> {
    next: Option<(K, Work<K, T>)>,
    is_running: bool,
    answer: Option<Arc<Answer<K, T>>>,
}

impl<K, T> Default for Query<K, T> {
    fn default() -> Self {
        Self { asked: None, shared: Arc::new(Mutex::new(Shared { next: None, is_running: false, answer: None })) }
    }
}

impl<K: Clone + PartialEq + Send + Sync + 'static, T: Default + Send + Sync + 'static> Query<K, T> {
    /// The latest answer, which may be to an earlier question.
    pub fn ask(
        &mut self,
        app: &App,
        question: K,
        work: impl FnOnce(&Context, &K) -> Result<T> + Send + 'static,
    ) -> Option<Arc<Answer<K, T>>> {
        if self.asked.as_ref() != Some(&question) {
            self.asked = Some(question.clone());
            let mut shared = lock(&self.shared);
            shared.next = Some((question, Box::new(work)));
            if !std::mem::replace(&mut shared.is_running, true) {
                let (cx, shared, redraw) = (app.cx.apart(), self.shared.clone(), app.jobs.redrawer());
                crate::sys::detach(move || answer_all(&cx, &shared, redraw));
            }
        }
        self.latest()
    }

    pub fn latest(&self) -> Option<Arc<Answer<K, T>>> {
        lock(&self.shared).answer.clone()
    }
}

fn answer_all<K, T: Default>(cx: &Context, shared: &Mutex<Shared<K, T>>, redraw: impl Fn()) {
    let take = || {
        let mut shared = lock(shared);
        shared.is_running = shared.next.is_some();
        shared.next.take()
    };
    while let Some((question, work)) = take() {
        let value = cx.or_warn(work(cx, &question)).unwrap_or_default();
        lock(shared).answer = Some(Arc::new(Answer { question, value, fault: cx.take_warnings().pop() }));
        redraw();
    }
    crate::sys::heap::trim();
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
