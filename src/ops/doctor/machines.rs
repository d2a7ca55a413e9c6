//! Whether the other machines answer.

use super::Finding;
use crate::ops::{Context, Operation, machine};

pub fn check(cx: &Context) -> Vec<Finding> {
    let of = |machine::Listed { name, version, fault, .. }| match fault {
        Some(fault) => Finding::warning(name, fault.cause, fault.hint),
        None => Finding::ok(name, format!("answers, with pm {}", version.unwrap_or_default())),
    };
    machine::List {}
        .run(cx)
        .map_or_else(|failure| vec![Finding::error("machines", failure)], |all| all.into_iter().map(of).collect())
}
