//! pm as people and agents use it: the built program, with real git, tmux and harnesses.
//!
//! Tests that need a harness are ignored by plain `cargo test`; `tests/run` installs them and runs all.

#[path = "../support/mod.rs"]
pub mod support;

mod agents;
mod bad_input;
mod checkpoints;
mod claude;
mod codex;
mod config;
mod conformance;
mod dashboard;
mod demo;
mod docs;
#[cfg(debug_assertions)]
mod faults;
mod features;
mod github;
mod guidance;
#[cfg(debug_assertions)]
mod histories;
mod landing;
mod layers;
mod lifecycle;
mod machines;
mod memory;
mod merging;
mod messaging;
mod onboarding;
mod opencode;
mod outcomes;
mod plugin;
mod projects;
mod releases;
mod renames;
mod restarts;
mod serve;
mod story;
mod surroundings;
mod sync;
mod teams;
mod unattended;
mod undo;
