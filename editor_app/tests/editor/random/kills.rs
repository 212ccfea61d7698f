//! The real program is killed in the middle of random ops, again and again, and carries on from what it recovers.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::requests::{RequestMaker, column};
use super::{LEVEL, TRIES, all_ops, assert_same_text, project, seeds};
use crate::driver::program;

struct Process {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Process {
    fn recovering(folder: &Path) -> Self {
        let mut child = program(folder).arg("script").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut process = Self { replies: BufReader::new(child.stdout.take().unwrap()), child };
        let reply = process.ask(json!({"op": "open", "path": LEVEL, "recover": true}));
        assert_eq!(reply["ok"], true, "{reply}");
        process.ask(json!({"op": "viewport", "size": [200, 200]}));
        process
    }

    fn send(&mut self, request: &Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{request}\n").as_bytes()).unwrap();
    }

    fn ask(&mut self, request: Value) -> Value {
        self.send(&request);
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("the editor died of {request}"))
    }

    /// Ends whatever shows more than is kept: a drag, a tool's preview, Play, or an open prefab.
    fn come_to_rest(&mut self) {
        self.ask(json!({"op": "focus", "focused": false}));
        self.ask(json!({"op": "focus", "focused": true}));
        self.ask(json!({"op": "stop"}));
        self.ask(json!({"op": "tool", "name": "select"}));
        while self.ask(json!({"op": "close_prefab"}))["ok"] == true {}
    }

    /// All that a script can learn of the level, without saving it.
    fn describe(&mut self) -> String {
        let (mut lines, mut members) = (Vec::new(), HashMap::new());
        for entity in column(&self.ask(json!({"op": "list"}))["entities"], "uuid") {
            let mut found = self.ask(json!({"op": "get", "entity": entity}));
            // Hiding, and the pose of a clip that is previewed, are no part of the level.
            found["shown"].take();
            found["world"].take();
            // A member's assets are its prefab's, and get their ids from where that is when it is read.
            if found["instance"].is_object() {
                found["components"]["mesh"]["mesh"].take();
            }
            if found["instance"]["member"] == true {
                members.insert(entity.as_str().unwrap().to_owned(), format!("member {}", members.len()));
            }
            lines.push(found);
        }
        lines.push(column(&self.ask(json!({"op": "layers"}))["layers"], "name").into());
        lines.push(self.ask(json!({"op": "grid"})));
        lines.push(self.ask(json!({"op": "environment"})));
        for line in lines.iter_mut().filter_map(Value::as_object_mut) {
            line.retain(|key, _| !key.ends_with("warnings"));
        }
        let text = Vec::from_iter(lines.iter().map(Value::to_string)).join("\n");
        // A model's node that has taken another's place only keeps that one's UUID while something relies on it.
        let parts = text.split('"').map(|part| members.get(part).map_or(part, String::as_str));
        let text = Vec::from_iter(parts).join("\"");
        // A file has only one zero.
        [",", "]", "}"].iter().fold(text, |text, end| text.replace(&format!("-0.0{end}"), &format!("0.0{end}")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

#[test]
fn a_kill_in_any_sequence_of_ops_loses_nothing_that_was_reported_done() {
    const FILES: &[&str] = &["torch.scene.ron", "new.scene.ron", "box.glb", "types.json", "picture.png", "sky.hdr"];
    /// With these, the level would be another file's; a command or a key may do the same. The rest only draw.
    const LEFT_OUT: &[&str] = &["new", "demo", "open", "save", "command", "key", "screenshot", "export_on_save"];

    for seed in seeds(0..3) {
        println!("seed {seed}");
        let (_scratch, folder) = project();
        let (mut maker, mut editor) = (RequestMaker::new(seed, &folder, FILES), Process::recovering(&folder));
        let mut ops = all_ops(&mut |request| editor.ask(request));
        ops.retain(|op| !LEFT_OUT.contains(&op["name"].as_str().unwrap()));
        let is_edit = |op: &&Value| {
            let is_step = !["undo", "redo", "history"].contains(&op["name"].as_str().unwrap());
            is_step && ["editing", "brushes", "layout"].contains(&op["topic"].as_str().unwrap())
        };
        let edits = Vec::from_iter(ops.iter().filter(is_edit));

        for _ in 0..6 {
            for _ in 0..maker.random.u8(5..40) {
                let op = maker.random.choice(&ops).unwrap();
                for _ in 0..TRIES {
                    let request = maker.request(op, &mut |request| editor.ask(request));
                    println!("{request}");
                    if editor.ask(request)["ok"] == true {
                        break;
                    }
                }
                if maker.random.u8(..30) == 0 {
                    println!("save: {}", editor.ask(json!({"op": "save"})));
                }
            }
            editor.come_to_rest();
            let reported = editor.describe();

            let op = maker.random.choice(&edits).unwrap();
            let last = maker.request(op, &mut |request| editor.ask(request));
            println!("killed in {last}");
            editor.send(&last);
            std::thread::sleep(Duration::from_micros(maker.random.u64(..3000)));
            drop(editor);

            editor = Process::recovering(&folder);
            // The last line may have got as far as the disk, and then whole.
            let recovered = editor.describe();
            if recovered != reported {
                editor.ask(json!({"op": "undo"}));
            }
            if editor.describe() != reported {
                assert_same_text(&recovered, &reported, "the recovered level differs, with its last edit or without");
            }
        }
    }
}
