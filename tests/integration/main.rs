//! pm as people and agents use it: the built program, with real git, tmux and harnesses.
//!
//! Tests that need a harness are ignored by plain `cargo test`; `tests/run` installs them and runs all.

#[path = "../support/mod.rs"]
pub mod support;

mod agents;
mod claude;
mod codex;
mod config;
mod conformance;
mod dashboard;
mod demo;
mod docs;
mod features;
mod merging;
mod messaging;
mod opencode;
mod projects;
mod restarts;
mod story;
mod teams;
