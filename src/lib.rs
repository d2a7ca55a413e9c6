//! pm runs teams of coding agents and shows only what needs the person.
//!
//! Imports point down this list; `docs/architecture.md` has the map and the invariants.
//! A module is public only if a test needs it, so that the compiler finds dead code in the others.

pub mod cli;
mod mcp;
pub mod serve;
pub mod tui;

mod present;

mod runtime;

mod ops;

pub mod harness;

mod forge;
mod git;
mod store;
mod tmux;

pub mod sys;

pub mod model;
