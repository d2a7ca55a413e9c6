//! Plain data and rules. Nothing here reads a file, runs a program or looks at a clock.

pub mod address;
pub mod agent;
pub mod attention;
pub mod check;
pub mod chore;
pub mod config;
pub mod dialog;
pub mod diff;
pub mod duration;
pub mod evidence;
pub mod failure;
pub mod forecast;
pub mod intent;
pub mod journal;
pub mod launch;
pub mod memory;
pub mod message;
pub mod name;
pub mod needle;
pub mod pull_request;
pub mod queue;
pub mod request;
pub mod review;
pub mod scope;
pub mod setting;
pub mod sign;
pub mod snapshot;
pub mod text;
pub mod transcript;
pub mod trash;
pub mod volley;
pub mod waker;
pub mod workflow;

pub use failure::{Failure, IoContext, Result};
