//! The tree of all tasks, and what follows from it: progress, what waits, and what is next.

use std::collections::HashMap;

use serde::Serialize;

use super::id;
use super::task::{Card, Status};

/// Cards in the order of the tree: each is followed by all that is below it, oldest first.
#[derive(Debug, Default)]
pub struct Backlog {
    cards: Vec<Card>,
    nodes: Vec<Node>,
    places: HashMap<String, usize>,
    /// The ids of files that do not parse. What depends on one of them waits.
    unreadable: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub parent: Option<usize>,
    pub depth: usize,
    /// How many tasks are below it, at any depth.
    pub size: usize,
    pub progress: Progress,
    has_open: bool,
    has_begun: bool,
}

/// Of the work below a task. Groups and what was dropped do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Progress {
    pub done: usize,
    pub all: usize,
}

impl Backlog {
    pub fn new(mut cards: Vec<Card>, unreadable: Vec<String>) -> Self {
        let mut places: HashMap<_, _> = cards.iter().enumerate().map(|(at, card)| (card.id.clone(), at)).collect();
        spell_out_references(&mut cards, &places);
        let (order, nodes) = arrange(&cards, &places);
        let mut moved_to = vec![0; cards.len()];
        order.iter().enumerate().for_each(|(new, &old)| moved_to[old] = new);
        places.values_mut().for_each(|place| *place = moved_to[*place]);
        let cards = order.into_iter().map(|old| std::mem::take(&mut cards[old])).collect();
        let mut backlog = Self { cards, nodes, places, unreadable };
        backlog.roll_up();
        backlog
    }

    /// A group that nobody has given a status of its own has that of the tasks in it.
    fn roll_up(&mut self) {
        for place in (0..self.cards.len()).rev() {
            let (card, below) = (&mut self.cards[place], self.nodes[place]);
            if card.kind.is_group() && matches!(card.status, Status::Todo | Status::Doing) && card.features.is_empty() {
                card.status = match below.progress.done {
                    1.. if !below.has_open => Status::Done,
                    done if done > 0 || below.has_begun => Status::Doing,
                    _ => card.status,
                };
            }
            let Some(parent) = below.parent.map(|parent| &mut self.nodes[parent]) else { continue };
            parent.size += below.size + 1;
            if card.status != Status::Dropped {
                let is_work = !card.kind.is_group();
                parent.progress.done += below.progress.done + usize::from(is_work && card.status == Status::Done);
                parent.progress.all += below.progress.all + usize::from(is_work);
                parent.has_open |= below.has_open || card.status.is_open();
                parent.has_begun |= card.status.is_begun();
            }
        }
    }

    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    pub fn has_unreadable(&self) -> bool {
        !self.unreadable.is_empty()
    }

    pub fn into_cards(self) -> Vec<Card> {
        self.cards
    }

    pub fn node(&self, place: usize) -> Node {
        self.nodes[place]
    }

    pub fn place(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    pub fn get(&self, id: &str) -> Option<&Card> {
        self.place(id).map(|place| &self.cards[place])
    }

    /// The task and those above it, the nearest first.
    pub fn lineage(&self, place: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(place), |&place| self.nodes[place].parent)
    }

    pub fn below(&self, place: usize) -> &[Card] {
        &self.cards[place + 1..][..self.nodes[place].size]
    }

    /// The ids of what has to be done before it, or before anything above it.
    pub fn waits_for(&self, place: usize) -> Vec<String> {
        let is_pending = |id: &&String| {
            self.get(id).map_or_else(|| self.unreadable.contains(id), |card| card.status != Status::Done)
        };
        super::distinct(self.lineage(place).flat_map(|at| &self.cards[at].depends_on).filter(is_pending))
    }

    /// The places of the tasks that can be started: by priority, then by that of their group, then by age.
    pub fn next(&self) -> Vec<usize> {
        self.next_in(None)
    }

    /// The same for someone in `scope`. What is in a task that a feature holds is only for that feature.
    pub fn next_in(&self, scope: Option<&str>) -> Vec<usize> {
        let is_taken = |card: &Card| !card.features.is_empty() && card.features.iter().all(|by| Some(&**by) != scope);
        let is_on_hold = |at: usize| self.cards[at].status.is_on_hold() || is_taken(&self.cards[at]);
        let is_free = |&place: &usize| {
            let card = &self.cards[place];
            card.status == Status::Todo
                && !card.kind.is_group()
                && !self.nodes[place].has_open
                && !self.lineage(place).any(is_on_hold)
                && self.waits_for(place).is_empty()
        };
        let mut free: Vec<_> = (0..self.cards.len()).filter(is_free).collect();
        let top = |place| self.lineage(place).last().unwrap_or(place);
        free.sort_by_cached_key(|&place| (self.cards[place].priority, self.cards[top(place)].priority));
        free
    }

    /// The places of what is `wanted`, and of what is above that, in the order of the tree.
    pub fn with_ancestors(&self, wanted: impl Fn(usize, &Card) -> bool) -> Vec<usize> {
        let mut shown = vec![false; self.cards.len()];
        for (place, card) in self.cards.iter().enumerate().rev() {
            shown[place] = shown[place] || wanted(place, card);
            self.nodes[place].parent.into_iter().for_each(|parent| shown[parent] |= shown[place]);
        }
        (0..shown.len()).filter(|&place| shown[place]).collect()
    }
}

/// A file that was written by hand may name a task by an alias, or by the start of its id.
fn spell_out_references(cards: &mut [Card], places: &HashMap<String, usize>) {
    let mut spelt: HashMap<String, Option<String>> = HashMap::new();
    for written in cards.iter().flat_map(|card| card.parent.iter().chain(&card.depends_on)) {
        if !places.contains_key(written) && !spelt.contains_key(written) {
            spelt.insert(written.clone(), id::pick("task", written, cards).ok().map(|card| card.id.clone()));
        }
    }
    for written in cards.iter_mut().flat_map(|card| card.parent.iter_mut().chain(&mut card.depends_on)) {
        spelt.get(written).into_iter().flatten().for_each(|id| written.clone_from(id));
    }
}

/// The cards' places in the order of the tree. Tasks that an edit has made each other's parents are still all there.
fn arrange(cards: &[Card], places: &HashMap<String, usize>) -> (Vec<usize>, Vec<Node>) {
    let mut by_age: Vec<_> = (0..cards.len()).collect();
    by_age.sort_unstable_by_key(|&at| (cards[at].created, &cards[at].id));
    let (mut tops, mut children) = (Vec::new(), vec![Vec::new(); cards.len()]);
    for &at in &by_age {
        let parent = cards[at].parent.as_ref().and_then(|parent| places.get(parent));
        parent.map_or(&mut tops, |&parent| &mut children[parent]).push(at);
    }
    let (mut order, mut nodes, mut is_placed) = (Vec::new(), Vec::<Node>::new(), vec![false; cards.len()]);
    let mut pending: Vec<_> = tops.into_iter().chain(by_age).rev().map(|at| (at, None)).collect();
    while let Some((at, parent)) = pending.pop() {
        if !std::mem::replace(&mut is_placed[at], true) {
            pending.extend(children[at].iter().rev().map(|&child| (child, Some(order.len()))));
            let depth = parent.map_or(0, |parent: usize| nodes[parent].depth + 1);
            nodes.push(Node { parent, depth, ..Node::default() });
            order.push(at);
        }
    }
    (order, nodes)
}
