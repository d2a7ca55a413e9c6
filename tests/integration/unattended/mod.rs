//! Work that goes on while the person is away, with scripted agents.

mod autopilot;
mod leftovers;
mod runs;
mod variants;
