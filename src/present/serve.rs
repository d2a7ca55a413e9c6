use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

use super::{Present, lines, local_time, table};
use crate::model::text;
use crate::ops::serve::devices::{Listed, Paired, Revoked};
use crate::ops::serve::{Installed, NtfySet, Standing, Uninstalled, loopback_url};

impl Present for Paired {
    fn present(&self) -> String {
        // Blocks are drawn in the text's colour, which on most terminals is the light one.
        let code = QrCode::with_error_correction_level(&self.link, EcLevel::L)
            .map(|code| code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build());
        let facts = [("url", &self.url), ("device", &self.device), ("token", &self.token)];
        lines(code.into_iter().chain([
            table(facts.map(|(label, value)| [label.into(), value.clone()]), ""),
            "Scan the code, or open the url and paste the token. It is not shown again.".into(),
        ]))
    }
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let row = |Listed { name, paired, seen, has_push }: &Listed| {
            [
                name.clone(),
                format!("paired {}", local_time(*paired)),
                seen.map_or_else(|| "never used".into(), |seen| format!("used {}", local_time(seen))),
                if *has_push { "gets notifications" } else { "" }.into(),
            ]
        };
        table(self.iter().map(row), "No device is paired. Run `pm serve pair --name phone`.")
    }
}

impl Present for Revoked {
    fn present(&self) -> String {
        format!("Revoked {}.", self.device)
    }
}

impl Present for Standing {
    fn present(&self) -> String {
        let names: Vec<_> = self.devices.iter().map(|device| &device.name).collect();
        let server =
            if self.is_running { format!("running at {}", loopback_url(self.port)) } else { "not running".into() };
        let service = self.service.as_ref().map(|path| path.display().to_string());
        let rows = [
            ("server", server),
            ("service", service.unwrap_or_else(|| "none; `pm serve install` makes one".into())),
            ("reached at", self.url.clone().unwrap_or_else(|| "this machine only".into())),
            ("devices", text::some_of(&names)),
            ("ntfy", self.ntfy.clone().unwrap_or_else(|| "off".into())),
            ("log", self.log.display().to_string()),
        ];
        table(rows.map(|(label, value)| [label.into(), value]), "")
    }
}

impl Present for Installed {
    fn present(&self) -> String {
        let written =
            format!("Wrote {}{}.", self.service.display(), if self.is_started { " and started it" } else { "" });
        let reach = match &self.url {
            Some(url) => format!("Your devices reach it at {url}."),
            None => "Only this machine reaches it. Install Tailscale and run this again, or set serve.url.".into(),
        };
        let pairing = self.paired.as_ref().map_or_else(|| "Next: pm serve pair --name phone".into(), Present::present);
        lines([written, reach, pairing])
    }

    fn is_success(&self) -> bool {
        self.is_started
    }
}

impl Present for Uninstalled {
    fn present(&self) -> String {
        self.service
            .as_ref()
            .map_or_else(|| "No service was installed.".into(), |path| format!("Removed {}.", path.display()))
    }
}

impl Present for NtfySet {
    fn present(&self) -> String {
        let told = |server| format!("Sent a trial through {server}. While `pm serve` runs, each new need follows.");
        self.server.as_ref().map_or_else(|| "ntfy is off.".into(), told)
    }
}
