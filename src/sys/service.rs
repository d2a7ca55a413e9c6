//! A program that the system keeps running for one user: by systemd, or on macOS by launchd.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{env, process};

const UNIT: &str = "pm-serve.service";
const LABEL: &str = "pm.serve";
const PATIENCE: Duration = Duration::from_secs(60);
/// Tells pm's file from one that the person wrote.
pub const MARK: &str = "Written by pm serve install, which replaces it.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manager {
    Systemd,
    Launchd,
}

impl Manager {
    pub const OWN: Self = if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd };

    pub fn path(self, home: &Path) -> PathBuf {
        let config = env::xdg_dir("XDG_CONFIG_HOME");
        match self {
            Self::Systemd => config.unwrap_or_else(|| home.join(".config")).join("systemd/user").join(UNIT),
            Self::Launchd => home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
        }
    }

    /// The service may start a tmux server, so both are told to leave its children alone when it ends.
    pub fn definition(self, argv: &[String], variables: &[(&str, String)]) -> String {
        match self {
            Self::Systemd => unit(argv, variables),
            Self::Launchd => property_list(argv, variables),
        }
    }

    /// Starts it anew, now and at each login.
    pub fn start(self, path: &Path) -> io::Result<()> {
        match self {
            Self::Systemd => {
                [&["daemon-reload"][..], &["enable", UNIT], &["restart", UNIT]].into_iter().try_for_each(systemctl)
            }
            Self::Launchd => {
                let _ = self.stop();
                launchctl(&["bootstrap", &login_domain(), &path.to_string_lossy()])
            }
        }
    }

    pub fn stop(self) -> io::Result<()> {
        match self {
            Self::Systemd => systemctl(&["disable", "--now", UNIT]),
            Self::Launchd => launchctl(&["bootout", &format!("{}/{LABEL}", login_domain())]),
        }
    }
}

fn systemctl(args: &[&str]) -> io::Result<()> {
    process::printed_within("systemctl", &[&["--user"], args].concat(), PATIENCE).map(drop)
}

fn launchctl(args: &[&str]) -> io::Result<()> {
    process::printed_within("launchctl", args, PATIENCE).map(drop)
}

fn login_domain() -> String {
    format!("gui/{}", nix::unistd::getuid())
}

fn unit(argv: &[String], variables: &[(&str, String)]) -> String {
    let quoted = |word: &str| {
        format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('%', "%%"))
    };
    let command: Vec<_> = argv.iter().map(|word| quoted(word)).collect();
    let environment: String =
        variables.iter().map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}")))).collect();
    // The colon keeps a `$` from naming a variable.
    format!(
        "# {MARK}\n[Unit]\nDescription=pm from the phone\n\n[Service]\nExecStart=:{}\n{environment}\
         Restart=on-failure\nRestartSec=5\nKillMode=process\n\n[Install]\nWantedBy=default.target\n",
        command.join(" ")
    )
}

fn property_list(argv: &[String], variables: &[(&str, String)]) -> String {
    let string = |text: &str| {
        format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
    };
    let arguments: String = argv.iter().map(|word| string(word)).collect();
    let environment: String =
        variables.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {MARK} -->
<plist version="1.0"><dict>
<key>Label</key><string>{LABEL}</string>
<key>ProgramArguments</key><array>{arguments}</array>
<key>EnvironmentVariables</key><dict>{environment}</dict>
<key>RunAtLoad</key><true/>
<key>KeepAlive</key><true/>
<key>AbandonProcessGroup</key><true/>
</dict></plist>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_text_in_both_forms() {
        let of = |manager: Manager| manager.definition(&["/a b/50%/<pm>".into()], &[("PATH", "/\"x\"&$y\nz".into())]);
        assert!(
            of(Manager::Systemd).contains("ExecStart=:\"/a b/50%%/<pm>\"\nEnvironment=\"PATH=/\\\"x\\\"&$y\\nz\"\n")
        );
        assert!(of(Manager::Launchd).contains("<string>/a b/50%/&lt;pm&gt;</string>"));
        assert!(of(Manager::Launchd).contains("<key>PATH</key><string>/\"x\"&amp;$y\nz</string>"));
    }
}
