//! The Responses API, and codex's tools.

use serde_json::{Value, json};

use super::model::{Step, Turn, new_id, stream, texts};

pub fn turns(request: &Value) -> Vec<Turn> {
    let turn = |item: &Value| match item["type"].as_str().unwrap_or_default() {
        "function_call" | "custom_tool_call" => Some(Turn::Reply),
        "message" if item["role"] == "assistant" => Some(Turn::Reply),
        "message" => Some(Turn::Input(texts(&item["content"]))),
        _ => item.get("output").map(|output| Turn::Input(texts(output))),
    };
    request["input"].as_array().into_iter().flatten().filter_map(turn).collect()
}

pub fn reply(step: &Step, _: &Value) -> String {
    let call = |name, arguments: Value| json!({ "type": "function_call", "name": name, "call_id": new_id("call"), "arguments": arguments.to_string() });
    let item = match step {
        Step::Say(text) => {
            json!({ "type": "message", "id": new_id("msg"), "role": "assistant", "phase": "final_answer", "content": [{ "type": "output_text", "text": text }] })
        }
        Step::Tool(name, input) => call(*name, input.clone()),
        Step::Mcp(name, input) => {
            let mut item = call(*name, input.clone());
            item["namespace"] = "mcp__pm".into();
            item
        }
        Step::Shell(command) => call("exec_command", json!({ "cmd": command, "yield_time_ms": 30_000 })),
        Step::Risky(command) => call(
            "exec_command",
            json!({ "cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?" }),
        ),
        Step::Background(command) => call("exec_command", json!({ "cmd": command, "yield_time_ms": 250 })),
        Step::Write { path, content } => {
            let patch = format!("*** Begin Patch\n*** Add File: {path}\n+{}\n*** End Patch", content.trim_end());
            json!({ "type": "custom_tool_call", "name": "apply_patch", "call_id": new_id("call"), "input": patch })
        }
        Step::Ask { question, options } => {
            let options = options.map(|label| json!({ "label": label, "description": "A choice." }));
            call(
                "request_user_input",
                json!({ "questions": [{ "id": "choice", "header": "Choice", "question": question, "options": options }] }),
            )
        }
        Step::Hang | Step::Fail(_) | Step::Throttle => unreachable!("these give no message"),
    };
    let (id, usage) = (new_id("resp"), json!({ "input_tokens": 100, "output_tokens": 10, "total_tokens": 110 }));
    stream([
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }),
    ])
}
