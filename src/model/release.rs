//! Releases: where they may come from, which is the newest, and when to look again.

use std::env::consts::{ARCH, OS};
use std::fmt;
use std::net::IpAddr;

use jiff::{SignedDuration, Timestamp};
use semver::Version;
use serde::{Deserialize, Serialize};
use ureq::http::Uri;

use super::{Failure, Result, text};

/// `0.2.0` for a release, and `0.2.0+3.gabc1234` for a build from source.
pub const VERSION: &str = env!("PM_VERSION");
pub const URL_SETTING: &str = "upgrade.url";
/// The file at a location that lists its archives, as `sha256sum` prints them.
pub const INDEX: &str = "SHA256SUMS";

const LOOK_EVERY: SignedDuration = SignedDuration::from_hours(24);

/// The address of a directory of releases, reached in a way that nobody on the path can change them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location(String);

impl Location {
    pub fn parse(url: &str) -> Result<Self> {
        let (location, hint) =
            (Self(url.trim_end_matches('/').into()), format!("correct {URL_SETTING} in the global config"));
        let refuse =
            |fault| Err(Failure::invalid(format!("the release location `{}` {fault}", text::summary(url)), hint));
        match location.0.split_once("://") {
            // What comes before an `@` could be taken for the host by whoever is asked to trust it.
            _ if location.host().is_none() || !url.is_ascii() || url.contains(['@', '?', '#']) => {
                refuse("is not of the form https://HOST/PATH")
            }
            Some(("https", _)) => Ok(location),
            Some(("http", _)) if location.is_loopback() => Ok(location),
            _ => refuse("is not https, and plain http is only for loopback"),
        }
    }

    /// Where the release script said that this build would be published.
    pub fn built_in() -> Option<Self> {
        Self::parse(option_env!("PM_BUILD_URL")?).ok()
    }

    pub fn is_encrypted(&self) -> bool {
        self.0.starts_with("https://")
    }

    pub fn is_loopback(&self) -> bool {
        let is_own = |host: &str| host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        self.host().is_some_and(|host| host == "localhost" || is_own(&host))
    }

    pub fn url_of(&self, file: &str) -> String {
        format!("{self}/{file}")
    }

    fn host(&self) -> Option<String> {
        self.0.parse::<Uri>().ok()?.host().map(Into::into)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// One version's build for this kind of machine.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    pub version: Version,
    pub file: String,
    pub sha256: String,
}

impl Archive {
    /// The newest that an index lists, pre-releases aside.
    pub fn newest_in(index: &str) -> Option<Self> {
        let ending = format!("-{}.tar.gz", platform());
        let listed = |line: &str| {
            let (sha256, file) = line.trim_end().split_once(' ')?;
            let file = file.trim_start_matches([' ', '*']);
            let version = Version::parse(file.strip_circumfix("pm-", &ending)?).ok()?;
            version.pre.is_empty().then(|| Self { version, file: file.into(), sha256: sha256.to_ascii_lowercase() })
        };
        index.lines().filter_map(listed).max_by(|a, b| a.version.cmp(&b.version))
    }
}

/// As in an archive's name, such as `x86_64-linux`.
pub fn platform() -> String {
    format!("{ARCH}-{OS}")
}

/// A source build counts as the release that it came from.
pub fn is_newer(offered: &str, installed: &str) -> bool {
    let versions = Version::parse(offered).ok().zip(Version::parse(installed).ok());
    versions.is_some_and(|(offered, installed)| offered.cmp_precedence(&installed).is_gt())
}

/// The last time that this machine asked a location for its newest release.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Look {
    pub at: Timestamp,
    pub location: Location,
    pub newest: Option<String>,
}

impl Look {
    /// One from the future, left by a wrong clock, would otherwise hold until then.
    pub fn is_recent(&self, now: Timestamp) -> bool {
        now.duration_since(self.at).abs() < LOOK_EVERY
    }
}

/// Why stale agents are swept.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Occasion {
    #[default]
    ByHand,
    Update,
    /// A dry run, in which every agent stays as it is.
    Preview,
    /// The same, as if a release had been installed. That makes every agent stale.
    PreviewOfRelease,
}

impl Occasion {
    pub fn is_preview(self) -> bool {
        matches!(self, Self::Preview | Self::PreviewOfRelease)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_is_https_or_on_loopback() {
        for url in ["https://example.test/pm/", "http://localhost:8000", "http://127.0.0.1:1/a", "http://[::1]:80"] {
            assert_eq!(Location::parse(url).unwrap().url_of("x"), format!("{}/x", url.trim_end_matches('/')));
        }
        let lookalikes = ["http://127.0.0.1.example.test", "http://localhost@example.test", "https://a.test@b.test"];
        let others = ["http://example.test", "ftp://localhost", "example.test", "/srv/pm", "https://", "https://a b"];
        lookalikes.iter().chain(&others).for_each(|url| assert!(Location::parse(url).is_err(), "{url}"));
    }

    #[test]
    fn the_newest_is_by_number_among_the_full_releases_for_this_machine() {
        let line = |version: &str| format!("AB  pm-{version}-{}.tar.gz\r\n", platform());
        let index = ["0.9.0", "0.10.0", "0.11.0-rc.1", "../1.0.0"].map(line).concat()
            + "cd  pm-2.0.0-sparc-solaris.tar.gz\nef  pm-2.0.0-source.tar.gz\n<html>";
        let newest = Archive::newest_in(&index).unwrap();
        assert_eq!((newest.version.to_string(), newest.sha256), ("0.10.0".into(), "ab".into()));
    }

    #[test]
    fn a_source_build_counts_as_its_release() {
        assert!(!is_newer("0.2.0", "0.2.0+3.gabc1234") && !is_newer("0.2.0+gabc1234", "0.2.0"));
        assert!(is_newer("0.2.1", "0.2.0+3.gabc1234") && is_newer("0.2.0", "0.2.0-rc.1"));
    }
}
