//! A device is whoever holds a token. Only the token's digest is kept.

use clap::Args;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::model::{Failure, Result, name, text};
use crate::ops::{Context, Operation, Unasked};
use crate::store::serve::Device;
use crate::sys::bell;

/// How far behind the time of a device's last use may be.
const SEEN_WITHIN: SignedDuration = SignedDuration::from_mins(5);

/// Let a device in: prints its token once, and a QR code of the link that holds it
///
/// A device may do all that the web app offers, which includes typing into agents.
#[derive(Args)]
pub struct Pair {
    /// What to call it. A device of that name is replaced
    #[arg(long)]
    pub name: String,
}

#[derive(Debug, Serialize)]
pub struct Paired {
    pub url: String,
    pub device: String,
    pub token: String,
    /// Opens the app and pairs it. A browser never sends the part that has the token.
    pub link: String,
}

impl Operation for Pair {
    const NAME: &'static str = "serve pair";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Paired;

    fn run(self, cx: &Context) -> Result<Paired> {
        name::check_word("device", &self.name)?;
        let (token, port) = (hex::encode(super::secret()?), super::port(cx)?);
        let url = super::outer_url(cx)?.unwrap_or_else(|| {
            cx.warn(Failure::conflict(
                "no other machine can reach this address",
                "run `pm serve install` where Tailscale is installed, or set serve.url to your own HTTPS proxy",
            ));
            super::loopback_url(port)
        });
        let device =
            Device { name: self.name.clone(), digest: digest(&token), paired: cx.now(), seen: None, push: None };
        change(cx, |devices| {
            devices.retain(|other| other.name != device.name);
            devices.push(device);
            Ok(())
        })?;
        Ok(Paired { link: format!("{url}/#pair={token}"), url, device: self.name, token })
    }
}

/// List the paired devices
#[derive(Args)]
pub struct Devices {}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub name: String,
    pub paired: Timestamp,
    pub seen: Option<Timestamp>,
    pub has_push: bool,
}

impl From<Device> for Listed {
    fn from(Device { name, paired, seen, push, .. }: Device) -> Self {
        Self { name, paired, seen, has_push: push.is_some() }
    }
}

impl Operation for Devices {
    const NAME: &'static str = "serve devices";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        Ok(cx.dirs.serve().devices()?.into_iter().map(Into::into).collect())
    }
}

/// Shut a device out, at once
#[derive(Args)]
pub struct Revoke {
    /// Its name in `pm serve devices`
    pub device: String,
}

#[derive(Debug, Serialize)]
pub struct Revoked {
    pub device: String,
}

impl Operation for Revoke {
    const NAME: &'static str = "serve revoke";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Revoked;

    fn run(self, cx: &Context) -> Result<Revoked> {
        change(cx, |devices| {
            let place = devices.iter().position(|device| device.name == self.device).ok_or_else(|| {
                let names: Vec<_> = devices.iter().map(|device| &device.name).collect();
                let hint = format!("the devices are: {}", text::some_of(&names));
                Failure::not_found(format!("there is no device `{}`", text::summary(&self.device)), hint)
            })?;
            Ok(Revoked { device: devices.remove(place).name })
        })
    }
}

/// The device whose token this is. The file is read each time, so that a revoke holds at once.
pub fn holder(cx: &Context, token: &str) -> Result<Option<Device>> {
    let digest = digest(token);
    let device = cx.dirs.serve().devices()?.into_iter().find(|device| device.digest == digest);
    let is_due = |device: &&Device| device.seen.is_none_or(|seen| cx.now().duration_since(seen) > SEEN_WITHIN);
    if let Some(device) = device.as_ref().filter(is_due) {
        // A full disk is no reason to shut the person out.
        let _ = amend(cx, device, |device| device.seen = Some(cx.now()));
    }
    Ok(device)
}

pub fn is_paired(cx: &Context, device: &Device) -> Result<bool> {
    Ok(cx.dirs.serve().devices()?.iter().any(|other| other.digest == device.digest))
}

/// Does nothing if it has been revoked or paired anew.
pub(super) fn amend(cx: &Context, device: &Device, change: impl Fn(&mut Device)) -> Result<()> {
    cx.dirs.serve().change_devices(|devices| {
        devices.iter_mut().filter(|other| other.digest == device.digest).for_each(change);
        Ok(())
    })
}

/// Has the server look at once who may stay.
fn change<T>(cx: &Context, change: impl FnOnce(&mut Vec<Device>) -> Result<T>) -> Result<T> {
    let files = cx.dirs.serve();
    let outcome = files.change_devices(change)?;
    bell::ring(&files.bells);
    Ok(outcome)
}

fn digest(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
