//! Making room in tmux's own screens for the options in [`super::labels`].
//!
//! The summary and the badges go into `status-format`, around the formats that people and their
//! themes set, so that those stay exactly as they are.

use super::binding::bind;
use super::{Binding, Tmux};
use crate::model::Result;
use crate::model::config::TmuxPlugin;

const INSTALLED: &str = "@pm_plugin";
const STATUS_FORMAT: &str = "status-format[0]";
const SUMMARY: &str = "#{@pm_summary}";
const BADGES: &str = "#{P:#{@pm_badge}}";
const RIGHT: &str = "#{T;=/#{status-right-length}:status-right}";
const WINDOWS: [&str; 2] = ["#{T:window-status-format}", "#{T:window-status-current-format}"];
/// Where the user may have placed the summary or the badges themselves.
const OWN_FORMATS: [&str; 5] =
    ["status-left", "status-right", "status-format", "window-status-format", "window-status-current-format"];

const TREE_NOTE: &str = "Choose from pm's tree";
const TREE_FORMAT: &str = "#{?pane_format,#{?@pm_state,#{@pm_state},#{pane_current_command}},\
    #{?window_format,#{window_name}#{window_flags}#{P:#{?@pm_state,  #{@pm_state},}},\
    #{?@pm_activity,#{@pm_attention}#{@pm_activity},#{session_windows} windows}#{?session_attached, (attached),}}}";
/// Only a session's target ends in a colon.
const TREE_CHOICE: &str = "set-option -g @pm_chosen \"%1%\" ; run-shell -C -t \"%1%\" \
    'switch-client -Z -t \"#{?#{m:*:,#{@pm_chosen}},#{?@pm_pane,#{@pm_pane},#{session_id}},#{session_id}:#{window_id}.#{pane_id}}\"'";
/// Each key with tmux's own flags and note for it.
const TREES: [(&str, &str, &str); 2] =
    [("s", "-Zs", "Choose a session from a list"), ("w", "-Zw", "Choose a window from a list")];

impl Tmux {
    pub fn has_plugin(&self) -> bool {
        self.option(INSTALLED).is_ok_and(|is| is == "on")
    }

    /// Adds the parts that are wanted and takes out the others. Returns what of the user's own stood in the way.
    pub fn install_plugin(&self, wanted: &TmuxPlugin) -> Result<Vec<String>> {
        let mut left_alone = Vec::from_iter(self.fit_status_line(wanted)?);
        for (key, flags, stock_note) in TREES {
            let (stock, tree) = (["choose-tree", flags], ["choose-tree", flags, "-F", TREE_FORMAT, TREE_CHOICE]);
            if !wanted.tree && self.keys_noted(TREE_NOTE)?.iter().any(|own| own == key) {
                self.run([bind(key, stock_note, &stock)])?;
            }
            if wanted.tree && self.bind_unless_taken(key, TREE_NOTE, &tree, Some(&stock.join(" ")))? == Binding::Taken {
                left_alone.push(format!("your binding of {key}, so it is not pm's tree"));
            }
        }
        self.set_option(INSTALLED, Some("on")).map(|()| left_alone)
    }

    fn fit_status_line(&self, wanted: &TmuxPlugin) -> Result<Option<String>> {
        let before = self.option(STATUS_FORMAT)?;
        if !WINDOWS.iter().chain([&RIGHT]).all(|part| before.contains(part)) {
            return Ok(Some(format!("your status-format; put {SUMMARY} and {BADGES} in it")));
        }
        let badged = |window| format!("{window}{BADGES}");
        let mut format = before.replace(&format!("{SUMMARY}{RIGHT}"), RIGHT);
        WINDOWS.iter().for_each(|window| format = format.replace(&badged(window), window));
        let own = OWN_FORMATS.iter().map(|name| self.option(name)).collect::<Result<String>>()?;
        let own = own.replace(&before, &format);
        if wanted.summary && !own.contains("@pm_summary") {
            format = format.replace(RIGHT, &format!("{SUMMARY}{RIGHT}"));
        }
        if wanted.badges && !own.contains("@pm_badge") {
            WINDOWS.iter().for_each(|window| format = format.replace(window, &badged(window)));
        }
        (format != before).then(|| self.set_option(STATUS_FORMAT, Some(&format))).transpose().map(|_| None)
    }
}
