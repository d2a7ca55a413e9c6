//! The project's memory, through the command line and its files.

mod consolidation;
mod decisions;
mod features;
mod files;
mod import;
mod tasks;
