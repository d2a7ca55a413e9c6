//! The Chat Completions API, and opencode's tools.

use serde_json::{Value, json};

use super::model::{Step, new_id};

pub use super::anthropic::turns;

pub fn reply(step: &Step, _: &Value) -> String {
    let call = |name: &str, arguments: Value| {
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        (
            json!({ "role": "assistant", "tool_calls": [{ "index": 0, "id": new_id("call"), "type": "function", "function": function }] }),
            "tool_calls",
        )
    };
    let (delta, finish) = match step {
        Step::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
        Step::Tool(name, input) => call(name, input.clone()),
        Step::Mcp(name, input) => call(&format!("pm_{name}"), input.clone()),
        Step::Shell(command) | Step::Risky(command) => call("bash", json!({ "command": command })),
        // Only a subagent can work in the background here, and its script runs the command.
        Step::Background(_) => call(
            "task",
            json!({ "description": "Serve", "prompt": "Keep the server up", "subagent_type": "general", "background": true }),
        ),
        Step::Write { path, content } => call("write", json!({ "filePath": path, "content": content })),
        Step::Ask { question, options } => {
            let options = options.map(|label| json!({ "label": label, "description": "" }));
            call("question", json!({ "questions": [{ "question": question, "header": "Choice", "options": options }] }))
        }
        Step::Hang | Step::Fail(_) | Step::Throttle => unreachable!("these give no message"),
    };
    let chunk = |delta: Value, finish: Option<&str>| {
        let usage = finish.map(|_| json!({ "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 }));
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish });
        format!(
            "data: {}\n\n",
            json!({ "id": "chat", "object": "chat.completion.chunk", "created": 0, "model": "m1", "choices": [choice], "usage": usage })
        )
    };
    chunk(delta, None) + &chunk(json!({}), Some(finish)) + "data: [DONE]\n\n"
}
