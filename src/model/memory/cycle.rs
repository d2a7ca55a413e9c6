//! Finding tasks that wait for each other.
//!
//! A task starts after its dependencies have ended and after its parent may start. It ends after it
//! has started and after its children have ended. So a task cannot depend on its own epic either.

use std::collections::HashMap;

use super::id::Named;
use super::task::Card;
use crate::model::{Failure, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Moment<'a> {
    Start(&'a str),
    End(&'a str),
}

/// Refuses `changed` if, in place of their earlier selves among `all`, they wait in a circle.
pub fn check(all: &[Card], changed: &[Card]) -> Result<()> {
    let Some(circle) = find(all, changed) else { return Ok(()) };
    let labels: Vec<_> = circle.iter().map(|card| card.label()).collect();
    Err(Failure::conflict(
        format!("these tasks would wait for each other in a cycle: {}", labels.join(" → ")),
        "leave out one of those dependencies; a parent also waits for its children",
    ))
}

/// A circle that can be reached from `changed`, with its first task again at the end.
pub fn find<'a>(all: &'a [Card], changed: &'a [Card]) -> Option<Vec<&'a Card>> {
    let cards: HashMap<_, _> = all.iter().chain(changed).map(|card| (card.id.as_str(), card)).collect();
    let mut children: HashMap<_, Vec<_>> = HashMap::new();
    for card in cards.values() {
        card.parent.iter().for_each(|parent| children.entry(parent.as_str()).or_default().push(card.id.as_str()));
    }
    let awaited = |moment| -> Vec<_> {
        match moment {
            Moment::Start(id) => {
                let of = |card: &&'a Card| {
                    card.parent
                        .iter()
                        .map(|id| Moment::Start(id))
                        .chain(card.depends_on.iter().map(|id| Moment::End(id)))
                };
                cards.get(id).into_iter().flat_map(of).collect()
            }
            Moment::End(id) => {
                children.get(id).into_iter().flatten().map(|id| Moment::End(id)).chain([Moment::Start(id)]).collect()
            }
        }
    };

    // For each moment that has been reached, its place on the path while it is on that.
    let mut reached: HashMap<Moment, Option<usize>> = HashMap::new();
    let mut path: Vec<(Moment, Vec<Moment>)> = Vec::new();
    let mut starts: Vec<_> = changed.iter().map(|card| Moment::End(&card.id)).collect();
    loop {
        let Some(moment) = path.last_mut().map_or(&mut starts, |(_, next)| next).pop() else {
            reached.insert(path.pop()?.0, None);
            continue;
        };
        match reached.get(&moment) {
            Some(None) => {}
            Some(&Some(first)) => {
                let card = |(Moment::Start(id) | Moment::End(id), _): &(_, _)| cards.get(id).copied();
                let mut circle: Vec<_> = path[first..].iter().filter_map(card).collect();
                circle.push(circle.first()?);
                circle.dedup_by_key(|card| card.id.clone());
                return Some(if let [only] = circle[..] { vec![only; 2] } else { circle });
            }
            None => {
                reached.insert(moment, Some(path.len()));
                path.push((moment, awaited(moment)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `b<a` has the parent `a`, and `b:a` depends on it.
    fn circle(tasks: &str) -> Option<String> {
        let card = |written: &str| Card {
            id: written[..1].into(),
            parent: written.split_once('<').map(|(_, rest)| rest[..1].into()),
            depends_on: written.split(':').skip(1).map(Into::into).collect(),
            ..Card::default()
        };
        let cards: Vec<_> = tasks.split(' ').map(card).collect();
        find(&cards, &cards[..1]).map(|circle| circle.iter().map(|card| card.id.as_str()).collect())
    }

    #[test]
    fn every_way_of_waiting_for_oneself_is_found() {
        assert_eq!(circle("a:b b:c c:a").unwrap(), "abca");
        assert_eq!(circle("a:a").unwrap(), "aa");
        assert_eq!(circle("a<e:e e").unwrap(), "aea");
        assert!(circle("e:a a<e").is_some() && circle("a<b b<a").is_some());
        assert!(circle("a<e:b b<f f:e e").is_some());
    }

    #[test]
    fn siblings_diamonds_and_missing_tasks_are_no_circle() {
        for tasks in ["a<e:b b<e e", "a:b:c b:d c:d d", "a:x", "a<e:b b<f e:f f"] {
            assert_eq!(circle(tasks), None, "{tasks}");
        }
    }
}
