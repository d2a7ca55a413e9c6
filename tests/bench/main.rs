//! `cargo bench [GROUP…]` prints one table: each figure beside the floor measured in the same run.
//! `cargo bench -- soak` is never run with the others.

#[path = "../support/mod.rs"]
pub mod support;

mod afar;
mod cost;
mod dashboard;
mod features;
mod guidance;
mod landing;
mod mcp;
mod measure;
mod memory;
mod messaging;
mod pty;
mod scale;
mod soak;
mod table;

use table::Table;

type Group = (&'static str, fn(&mut Table));

const GROUPS: [Group; 16] = [
    ("cost", cost::commands),
    ("guidance", guidance::commands),
    ("memory", memory::commands),
    ("mail", messaging::commands),
    ("wake", messaging::wake),
    ("fleet", dashboard::fleet),
    ("transcript", dashboard::transcript),
    ("code", dashboard::code),
    ("forecast", landing::forecast),
    ("diff", landing::diff),
    ("features", features::small),
    ("large", features::large),
    ("serve", afar::serve),
    ("machines", afar::machines),
    ("sync", afar::sync),
    ("scale", scale::everything),
];

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    // Sandboxes go only at the end: an ext4 with no journal is slow to make files for minutes after many were deleted.
    let scratch = tempfile::tempdir().unwrap();
    tempfile::env::override_temp_dir(scratch.path()).unwrap();
    support::KEEPS_FILES.store(true, std::sync::atomic::Ordering::Relaxed);
    let mut table = Table::start();
    for (_, run) in GROUPS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name)) {
        // Or the kernel flushes the last group's files in the middle of this one.
        measure::run(&mut std::process::Command::new("sync"));
        run(&mut table);
    }
    if wanted == ["soak"] {
        soak::run(&mut table);
    }
}
