//! The Messages API, and Claude Code's tools.

use serde_json::{Value, json};

use super::model::{Step, Turn, new_id, stream, texts};

pub fn turns(request: &Value) -> Vec<Turn> {
    let turn = |message: &Value| {
        if message["role"] == "assistant" { Turn::Reply } else { Turn::Input(texts(&message["content"])) }
    };
    request["messages"].as_array().into_iter().flatten().map(turn).collect()
}

pub fn reply(step: &Step, request: &Value) -> String {
    let tool = |name: &str, input: Value| {
        let block = json!({ "type": "tool_use", "id": new_id("toolu"), "name": name, "input": {} });
        (block, json!({ "type": "input_json_delta", "partial_json": input.to_string() }), "tool_use")
    };
    let (block, delta, stop_reason) = match step {
        Step::Say(text) => {
            (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": text }), "end_turn")
        }
        Step::Tool(name, input) => tool(name, input.clone()),
        Step::Mcp(name, input) => tool(&format!("mcp__pm__{name}"), input.clone()),
        Step::Shell(command) | Step::Risky(command) => tool("Bash", json!({ "command": command })),
        Step::Background(command) => tool("Bash", json!({ "command": command, "run_in_background": true })),
        Step::Write { path, content } => tool("Write", json!({ "file_path": path, "content": content })),
        Step::Ask { question, options } => {
            let options = options.map(|label| json!({ "label": label, "description": "" }));
            let question =
                json!({ "question": question, "header": "Choice", "options": options, "multiSelect": false });
            tool("AskUserQuestion", json!({ "questions": [question] }))
        }
        Step::Hang | Step::Fail(_) | Step::Throttle => unreachable!("these give no message"),
    };
    let usage = json!({ "input_tokens": 100, "output_tokens": 10 });
    let message = json!({ "id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage });
    stream([
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ])
}
