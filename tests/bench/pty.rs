//! The dashboard on a bare pseudo-terminal, so that tmux adds nothing to the times.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Command};

use nix::pty::{Winsize, openpty};

use crate::support::Sandbox;

pub struct Dashboard {
    child: Child,
    terminal: File,
    screen: vt100::Parser,
}

impl Dashboard {
    pub fn open(sandbox: &Sandbox) -> Self {
        let (rows, columns) = (50, 160);
        let pty = openpty(&Winsize { ws_row: rows, ws_col: columns, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        // Without its own session it would take its size from the terminal that runs the benchmark.
        let mut pm: Command = sandbox.command("app", "setsid");
        pm.args(["--ctty", crate::support::PM]).stdin(pty.slave.try_clone().unwrap()).stdout(pty.slave);
        let screen = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
        Self { child: pm.spawn().unwrap(), terminal: pty.master.into(), screen }
    }

    pub fn pid(&self) -> String {
        self.child.id().to_string()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.terminal.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Reads frames until `holds`, which is given the screen's text.
    pub fn until(&mut self, holds: impl Fn(&str) -> bool) {
        let mut bytes = [0; 1 << 16];
        while !holds(&self.screen.screen().contents()) {
            let count = self.terminal.read(&mut bytes).unwrap();
            self.screen.process(&bytes[..count]);
        }
    }

    pub fn until_text(&mut self, text: &str) {
        self.until(|screen| screen.contains(text));
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
