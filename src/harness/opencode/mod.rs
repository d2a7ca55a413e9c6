//! opencode. A plugin, injected for one launch, carries its events and API over a pipe, so that no
//! port is opened.

mod connection;
mod cost;
mod dialog;
mod session;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::json::text;
use super::{Access, Connecting, Errand, Facts, Harness, Reach, Session, Site, access};
use crate::model::agent::Conversation;
use crate::model::connection::Addition;
use crate::model::cost::{Cursors, Spend};
use crate::model::launch::Launch;
use crate::model::transcript::{Page, Window};
use crate::model::{Failure, Result};
use crate::store::assets::{self, ASSETS};
use crate::store::file;
use crate::sys::{env, process};

const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// Set by pm's plugin.
const SESSION_VARIABLE: &str = "PM_OPENCODE_SESSION";
const BOX_EDGE: char = '╹';
const IMPORTED_WITHIN: Duration = Duration::from_secs(60);

pub struct Opencode;

impl Harness for Opencode {
    fn facts(&self) -> Facts {
        Facts {
            name: "opencode",
            program: "opencode",
            tested_version: "1.19.6",
            session_variables: &["AGENT", "OPENCODE", "OPENCODE_PID", SESSION_VARIABLE],
            identity_variables: &[SESSION_VARIABLE, "OPENCODE_PID"],
            prompt_sign: Some(BOX_EDGE),
            ..Facts::default()
        }
    }

    fn access(&self, _checkout: &Path) -> Access {
        // Each credential has a bullet. With none it may still have a provider in its config, or a free model.
        let listed = access::ask(self.facts().program, &["auth", "list"]);
        let has_credential = listed.is_some_and(|output| String::from_utf8_lossy(&output.stdout).contains('●'));
        Access { logged_in: has_credential.then_some(true), login: Some("opencode auth login"), trusted: None }
    }

    fn vet(&self, launch: &Launch) -> Result<Option<String>> {
        // opencode would ignore it, and go on with another model.
        let Some(model) = launch.model.as_ref().filter(|model| !model.contains('/')) else { return Ok(None) };
        Err(Failure::invalid(
            format!("opencode needs its model as PROVIDER/MODEL, not `{model}`"),
            "put one that `opencode models` lists under [agents.models] in config.toml",
        ))
    }

    fn start(&self, site: &Site) -> Result<(Command, Box<dyn Session>)> {
        let launch = site.launch;
        let mut command = site.command();
        command.env(CONFIG_VARIABLE, config(site)?.to_string());
        let known = match launch.resume.as_ref().map(|earlier| earlier.id.clone()) {
            Some(id) if launch.has_moved => import_session(site, id),
            Some(id) => Some(id),
            None => import_session(site, format!("ses_pm{}", uuid::Uuid::new_v4().simple())),
        };
        if known.is_none() && launch.has_moved {
            return Err(Failure::system("opencode cannot move its session here", "delete the agent and spawn it anew"));
        }
        command.args(known.as_ref().map(|id| format!("--session={id}"))).args(launch.fork.then_some("--fork"));
        command.args(launch.model.as_ref().map(|model| format!("--model={model}")));
        Ok((command, Box::new(session::OpencodeSession::new(site, known.filter(|_| !launch.fork)))))
    }

    fn read(&self, conversation: &Conversation, window: Window) -> Result<Page> {
        transcript::read(conversation, window)
    }

    fn input_is_empty(&self, screen: &str) -> bool {
        // From the bottom: the box's edge, its line with the model, and then what is typed.
        let mut from_bottom =
            screen.lines().rev().map(str::trim).skip_while(|line| !line.starts_with(BOX_EDGE)).skip(2).peekable();
        let is_blank =
            |line: &str| line.strip_prefix('┃').is_some_and(|rest| rest.chars().take(40).all(char::is_whitespace));
        from_bottom.peek().is_some() && from_bottom.take(3).all(is_blank)
    }

    fn connection(&self, connecting: &Connecting) -> Vec<Addition> {
        connection::additions(connecting)
    }

    fn spends(&self, conversation: &Conversation, cursors: &mut Cursors) -> Result<Vec<Spend>> {
        cost::spends(conversation, cursors)
    }

    fn run_errand(&self, errand: &mut Errand) -> Result<String> {
        let permission = match &errand.reach {
            Reach::Reads => json!({ "*": "deny", "read": "allow", "glob": "allow", "grep": "allow", "list": "allow" }),
            Reach::Edits(rules) => rules.as_deref().map_or(Ok(json!({})), permission_rules)?,
        };
        let mut config = users_inline_config();
        config["agent"]["pm-errand"] = json!({ "mode": "primary", "permission": permission });
        let mut command = errand.command(self);
        command
            .args(["run", "--format=json", "--title=pm", "--agent=pm-errand"])
            .env(CONFIG_VARIABLE, config.to_string());
        let events = errand.run(&mut command)?;
        errand.spent = events.iter().map(|event| cost::usage(&event["part"])).sum();
        let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind).unwrap_or(&Value::Null);
        if last("step_finish")["part"]["reason"] != "stop" {
            return Err(
                errand.failed(last("error")["error"]["data"]["message"].as_str().unwrap_or("its turn did not end"))
            );
        }
        Ok(text(&last("text")["part"]["text"]))
    }
}

/// opencode lays this over the user's config files. An agent's own prompt would replace the
/// vendor's, so the role goes into `instructions`, which add to it.
fn config(site: &Site) -> Result<Value> {
    let (launch, plugin) = (site.launch, site.dir.join("plugin.js"));
    file::write(&plugin, assets::text(&ASSETS, "opencode/plugin.js").unwrap_or_default())?;
    let options = json!({ "pm": launch.pm, "usersConfig": env::var(CONFIG_VARIABLE).unwrap_or_default() });

    let mut config = users_inline_config();
    let append = |list: &mut Value, item| *list = super::json::items(list).cloned().chain([item]).collect();
    // In this order, a turn follows at once on the prompt that the runner hears of.
    append(&mut config["plugin"], connection::for_launch(site)?);
    append(&mut config["plugin"], json!([plugin, options]));
    append(&mut config["instructions"], json!(site.write_instructions()?));
    append(&mut config["skills"]["paths"], json!(site.lay_out_skills(&site.dir.join("skills"))?));
    if let Some(rules) = &launch.permissions {
        config["permission"] = permission_rules(rules)?;
    }
    Ok(config)
}

/// A row is one word for everything, or opencode's own `permission` object as JSON.
fn permission_rules(row: &str) -> Result<Value> {
    if ["allow", "ask", "deny"].contains(&row) {
        return Ok(json!({ "*": row }));
    }
    serde_json::from_str(row).ok().filter(Value::is_object).ok_or_else(|| {
        let hint = r#"use allow, ask, deny, or JSON such as {"bash":"ask"}"#;
        Failure::invalid(format!("`{row}` under [agents.permissions] is not a rule list for opencode"), hint)
    })
}

fn users_inline_config() -> Value {
    let own = env::var(CONFIG_VARIABLE).and_then(|own| serde_json::from_str(&own).ok());
    own.filter(Value::is_object).unwrap_or_else(|| json!({}))
}

/// Creates the session beforehand, since a fresh TUI has none until its first prompt. A session that
/// exists keeps its messages and moves to this directory, which even a fork of it would not.
///
/// None if this opencode reads another format; the session is then made through its API.
fn import_session(site: &Site, id: String) -> Option<String> {
    let now = jiff::Timestamp::now().as_millisecond();
    let info = json!({
        "id": id, "slug": "pm", "projectID": "global", "directory": site.launch.worktree, "title": site.launch.agent.to_string(),
        "version": Opencode.facts().tested_version, "time": { "created": now, "updated": now },
    });
    let seed = site.dir.join("session.json");
    file::write_json(&seed, &json!({ "info": info, "messages": [] })).ok()?;
    // On a first run, `import` starts installing into the config directory and exits holding a lock
    // that stalls the TUI for a minute. It needs no config, so it gets an empty one.
    let (mut import, scratch) = (site.command(), tempfile::tempdir_in(&site.dir).ok()?);
    import.args(["import", "--pure"]).arg(seed).env_remove("OPENCODE_CONFIG_DIR");
    import.envs(["XDG_CONFIG_HOME", "XDG_STATE_HOME"].map(|name| (name, scratch.path())));
    import.envs(["OPENCODE_DISABLE_PROJECT_CONFIG", "npm_config_offline"].map(|name| (name, "true")));
    process::output_within(&mut import, "", IMPORTED_WITHIN).ok()?.status.success().then_some(id)
}

fn database() -> PathBuf {
    let data = env::var("XDG_DATA_HOME")
        .map_or_else(|| std::env::home_dir().unwrap_or_default().join(".local/share"), Into::into);
    data.join("opencode").join(env::var("OPENCODE_DB").unwrap_or_else(|| "opencode.db".into()))
}
