//! The web app's files, from inside the binary.

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use include_dir::Dir;

use crate::store::assets::ASSETS;

const FOLDER: &str = "web";
/// Lists the others, for the service worker to keep.
const LIST: &str = "/files.json";

pub fn file(path: &str) -> Option<Response> {
    let files = || files_in(ASSETS.get_dir(FOLDER).expect("the app is bundled")).into_iter();
    if path == LIST {
        return Some(Json(files().map(|(path, ..)| path).collect::<Vec<_>>()).into_response());
    }
    let (_, kind, content) = (!path.starts_with("/v1/")).then(|| files().find(|(own, ..)| own == path))??;
    Some(([(header::CONTENT_TYPE, kind)], content).into_response())
}

/// Each with its path and media type. What is only for the type checker has none, and is left out.
fn files_in(dir: &'static Dir) -> Vec<(String, &'static str, &'static [u8])> {
    let own = dir.files().filter_map(|file| {
        let kind = match file.path().extension()?.to_str()? {
            "html" => "text/html; charset=utf-8",
            "js" => "text/javascript; charset=utf-8",
            "css" => "text/css; charset=utf-8",
            "webmanifest" => "application/manifest+json",
            "svg" => "image/svg+xml",
            "png" => "image/png",
            _ => return None,
        };
        let path = file.path().to_str()?.strip_prefix(FOLDER)?;
        Some((path.trim_end_matches("index.html").into(), kind, file.contents()))
    });
    own.chain(dir.dirs().flat_map(files_in)).collect()
}
