//! Reading from a release location.

use std::time::Duration;

use sha2::{Digest, Sha256};

use crate::model::release::{self, Archive, INDEX, Location, URL_SETTING};
use crate::model::{Failure, Result};
use crate::sys::http;

pub const MAX_PROGRAM_BYTES: u64 = 256 << 20;
const MAX_INDEX_BYTES: u64 = 1 << 20;
const SILENCE: Duration = Duration::from_secs(20);
const LONGEST_DOWNLOAD: Duration = Duration::from_mins(15);

pub fn newest(location: &Location) -> Result<Archive> {
    let index = get(location, INDEX, MAX_INDEX_BYTES, SILENCE)?;
    Archive::newest_in(&String::from_utf8_lossy(&index)).ok_or_else(|| {
        Failure::not_found(
            format!("{} lists no release for {}", location.url_of(INDEX), release::platform()),
            format!("check {URL_SETTING}, or build pm from source with its install.sh"),
        )
    })
}

/// The archive's bytes, if they are the ones that the index describes.
pub fn verified(location: &Location, archive: &Archive) -> Result<Vec<u8>> {
    let bytes = get(location, &archive.file, MAX_PROGRAM_BYTES, LONGEST_DOWNLOAD)?;
    if hex::encode(Sha256::digest(&bytes)) != archive.sha256 {
        let cause = format!("{} does not match its checksum", location.url_of(&archive.file));
        return Err(Failure::system(cause, "retry, and if it happens again tell whoever publishes it"));
    }
    Ok(bytes)
}

fn get(location: &Location, file: &str, limit: u64, patience: Duration) -> Result<Vec<u8>> {
    let mut client = http::client(patience).timeout_connect(Some(SILENCE)).timeout_per_read(Some(SILENCE));
    // A redirect must not lead to plain http elsewhere.
    client = if location.is_encrypted() { client.https_only(true) } else { client.max_redirects(0) };
    if location.is_loopback() {
        client = client.proxy(None);
    }
    let url = location.url_of(file);
    let read = || {
        let mut response = client.build().new_agent().get(&url).call()?;
        if !response.status().is_success() {
            return Err(ureq::Error::StatusCode(response.status().as_u16()));
        }
        if response.body().content_length().is_some_and(|length| length > limit) {
            return Err(ureq::Error::BodyExceedsLimit(limit));
        }
        response.body_mut().with_config().limit(limit).read_to_vec()
    };
    read().map_err(|error| {
        let cause = match error {
            ureq::Error::BodyExceedsLimit(_) => format!("it is larger than {} MiB", limit >> 20),
            ureq::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        };
        Failure::system(
            format!("cannot get {url}: {cause}"),
            format!("check the network and {URL_SETTING}, then retry"),
        )
    })
}
