//! Answers about commits, which hold for good since commits never change.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::Result;
use crate::model::forecast::Footprint;
use crate::ops::Context;

#[derive(Default, Serialize, Deserialize)]
pub struct Memo {
    /// By base, work and inherited commit: where the work starts, and what conflicts with the base.
    pub with_bases: Answers<Option<(String, Vec<String>)>>,
    /// By where the work starts, and the work.
    pub footprints: Answers<Footprint>,
    /// By two features' work.
    pub pairs: Answers<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Answers<V> {
    known: BTreeMap<String, V>,
    #[serde(skip)]
    has_grown: bool,
}

impl Memo {
    pub fn has_grown(&self) -> bool {
        self.with_bases.has_grown || self.footprints.has_grown || self.pairs.has_grown
    }
}

impl<V> Default for Answers<V> {
    fn default() -> Self {
        Self { known: BTreeMap::new(), has_grown: false }
    }
}

impl<V: Send> Answers<V> {
    /// Answers those of `questions` that are new, and forgets all others. One that fails is a warning.
    pub fn settle<'a, const N: usize>(
        &mut self,
        cx: &Context,
        questions: impl IntoIterator<Item = [&'a str; N]>,
        answer: impl Fn([&str; N]) -> Result<V> + Sync,
    ) {
        let questions: BTreeSet<_> = questions.into_iter().collect();
        let keys: BTreeSet<_> = questions.iter().map(|question| question.join(" ")).collect();
        self.known.retain(|key, _| keys.contains(key));
        let new: Vec<_> = questions.into_iter().filter(|question| self.get(*question).is_none()).collect();
        self.has_grown = !new.is_empty();
        let answers = crate::sys::on_each_core(&new, |&question| Ok((question.join(" "), answer(question)?)));
        self.known.extend(cx.readable(answers));
    }

    pub fn get<const N: usize>(&self, question: [&str; N]) -> Option<&V> {
        self.known.get(&question.join(" "))
    }
}
