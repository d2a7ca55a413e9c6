//! The files that ship inside the binary.

use include_dir::{Dir, include_dir};

pub static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");
pub static THEMES: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");

pub fn text(bundle: &'static Dir, path: &str) -> Option<&'static str> {
    bundle.get_file(path)?.contents_utf8()
}

/// The names in one folder of a bundle, without their extensions.
pub fn names(folder: &'static Dir) -> impl Iterator<Item = &'static str> {
    folder.entries().iter().filter_map(|entry| entry.path().file_stem()?.to_str())
}
