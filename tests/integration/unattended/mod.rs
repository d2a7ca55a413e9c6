//! Work that goes on while the person is away, with scripted agents.

mod autopilot;
mod runs;
mod variants;
