//! The plugin that gives opencode pm's hooks, commands and tools, for a launch and for the person's sessions.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::harness::{Connecting, Site};
use crate::model::Result;
use crate::model::connection::Addition;
use crate::model::workflow::Prose;
use crate::store::assets::{self, ASSETS};
use crate::sys::env;

const PLUGIN: &str = "guide.js";
const SETTINGS: &str = "settings.json";

/// Writes the plugin for a launch, and returns its entry for the config.
pub fn for_launch(site: &Site) -> Result<Value> {
    let launch = site.launch;
    let config = config(&launch.commands, launch.has_tools.then(|| json!([launch.pm, "mcp"])));
    let settings = json!({ "pm": launch.pm, "args": ["guide", launch.harness], "config": config, "asked": [] });
    site.lay_out("guide", files(&settings)).map(|dir| entry(&dir))
}

pub fn additions(connecting: &Connecting) -> Vec<Addition> {
    let server: Vec<_> =
        [connecting.pm.to_string_lossy()].into_iter().chain(connecting.server().map(Into::into)).collect();
    let asked: Vec<_> = connecting.tools(false).map(|tool| format!("pm_{tool}")).collect();
    let config = config(connecting.commands, Some(json!(server)));
    let settings = json!({ "pm": connecting.pm, "args": connecting.guide(), "isConnection": true, "config": config, "asked": asked });
    let dir = connecting.checkout.map_or_else(users_dir, Into::into);
    let [plain, commented] = ["opencode.json", "opencode.jsonc"].map(|name| dir.join(name));
    let file = if commented.exists() && !plain.exists() { commented } else { plain };
    let own = files(&settings).map(|(name, text)| Addition::whole(connecting.own_dir.join(name), text));
    // opencode would add that line itself, which would look like the person's change.
    let schema = Addition::key(&file, &["$schema"], "https://opencode.ai/config.json".into());
    let has_schema = crate::store::file::read(&file).ok().flatten().is_some_and(|text| text.contains("\"$schema\""));
    own.into_iter()
        .chain((!has_schema).then_some(schema))
        .chain([Addition::item(&file, &["plugin"], entry(&connecting.own_dir))])
        .collect()
}

fn users_dir() -> PathBuf {
    let usual = || std::env::home_dir().unwrap_or_default().join(".config");
    env::xdg_dir("XDG_CONFIG_HOME").unwrap_or_else(usual).join("opencode")
}

fn files(settings: &Value) -> [(PathBuf, String); 2] {
    [
        (PLUGIN.into(), assets::text(&ASSETS, "opencode/guide.js").unwrap_or_default().into()),
        (SETTINGS.into(), settings.to_string()),
    ]
}

fn entry(dir: &Path) -> Value {
    json!([dir.join(PLUGIN), { "settings": dir.join(SETTINGS) }])
}

fn config(commands: &[Prose], server: Option<Value>) -> Value {
    let command =
        |prose: &Prose| (prose.name.clone(), json!({ "description": prose.description, "template": prose.text }));
    let servers: Map<_, _> =
        server.map(|command| ("pm".into(), json!({ "type": "local", "command": command }))).into_iter().collect();
    json!({ "mcp": servers, "command": commands.iter().map(command).collect::<Map<_, _>>() })
}
