//! pm runs teams of coding agents and shows only what needs the person.
//!
//! Imports point down this list; `docs/architecture.md` has the map and the invariants.

pub mod cli;
pub mod mcp;
pub mod serve;
pub mod tui;

pub mod present;

pub mod runtime;

pub mod ops;

pub mod harness;

pub mod forge;
pub mod git;
pub mod store;
pub mod tmux;

pub mod sys;

pub mod model;
