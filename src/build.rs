//! Works out the version that pm reports: a release's is bare, and a source build's names its commit.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    let release = env!("CARGO_PKG_VERSION");
    let version = match env::var_os("PM_BUILD_IS_RELEASE") {
        Some(_) => release.into(),
        None => format!("{release}+{}", commit(release).unwrap_or_else(|| "source".into())),
    };
    println!("cargo::rerun-if-env-changed=PM_BUILD_IS_RELEASE");
    println!("cargo::rustc-env=PM_VERSION={version}");
    // The tests start pm all the time, and half of a debug build's start would go to relocating it.
    if env::var("PROFILE").is_ok_and(|it| it == "debug") && env::var("TARGET").is_ok_and(|it| it.ends_with("linux-gnu"))
    {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

/// As `3.gabc1234`, three commits after the release's tag, or with no such tag as `gabc1234`.
fn commit(release: &str) -> Option<String> {
    // Unpacked sources may lie inside some other repository.
    Path::new(".git").exists().then_some(())?;
    for name in ["HEAD", "logs/HEAD", "refs/tags", "reftable"] {
        // A path that does not exist would count as changed at every build.
        if let Some(path) = git(&["rev-parse", "--git-path", name]).filter(|path| Path::new(path).exists()) {
            println!("cargo::rerun-if-changed={path}");
        }
    }
    let distance = git(&["rev-list", "--count", &format!("refs/tags/v{release}..HEAD")]).map(|count| count + ".");
    Some(format!("{}g{}", distance.unwrap_or_default(), git(&["rev-parse", "--short=7", "HEAD"])?))
}

fn git(args: &[&str]) -> Option<String> {
    let output = Command::new("git").args(args).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}
