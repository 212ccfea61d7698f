//! A real process, killed with no warning.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use fastrand::Rng;
use maquette_scene::Uuid;
use maquette_scene::file::{Document, real_path};
use serde_json::{Value, json};

use super::{create, open, run, write_kit};
use crate::driver::{Driver, op, program};

const LEVEL: &str = "level.scene.ron";

/// Feeds `lines` to a process and kills it `delay` after its reply number `replies`. Returns how many it reported done.
fn kill_during(folder: &Path, lines: &[Value], replies: usize, delay: Duration) -> usize {
    let mut child = program(folder).arg("script").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // The input stays open, so that the script can't end by itself.
    let mut input = child.stdin.take().unwrap();
    input.write_all(lines.iter().map(|line| format!("{line}\n")).collect::<String>().as_bytes()).unwrap();
    let output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut output = output.inspect(|reply| assert!(reply.starts_with("{\"ok\":true"), "{reply}"));
    let before = output.by_ref().take(replies).count();
    std::thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap();
    before + output.count()
}

pub(crate) fn kill_after(folder: &Path, lines: &[Value]) {
    assert_eq!(kill_during(folder, lines, lines.len(), Duration::ZERO), lines.len());
}

/// A scene's text with its UUIDs numbered as they come, since each process makes its own.
fn anonymous(text: &str) -> String {
    let mut seen = Vec::new();
    let mut number = |uuid| {
        seen.push(uuid);
        seen.iter().position(|&earlier| earlier == uuid).unwrap().to_string()
    };
    text.split('"').map(|piece| Uuid::try_parse(piece).map_or_else(|_| piece.to_owned(), &mut number)).collect()
}

fn random_edit(random: &mut Rng, made: usize, folder: &Path) -> Value {
    let [one, other] = [(); 2].map(|()| format!("E{}", random.usize(..=made)));
    match random.u8(..14) {
        0..3 => create(&format!("E{made}")),
        3 | 4 => json!({"op": "set", "entities": [one], "field": "position.y", "value": random.f32()}),
        5 => json!({"op": "reparent", "entities": [one], "parent": other}),
        6 => json!({"op": "duplicate", "entities": [one]}),
        7 => json!({"op": "delete", "entities": [one], "policy": "reparent_children"}),
        8 => json!({"op": "add_component", "entities": [one], "component": "point_light"}),
        9 => json!({"op": "import", "path": folder.join("kit.glb"), "parent": one}),
        10..13 => json!({"op": "undo"}),
        _ => json!({"op": "redo"}),
    }
}

/// Random lines, each with the scene that it leads to and how many edits are then unsaved.
fn rehearse(folder: &Path, is_titled: bool, random: &mut Rng) -> Vec<(Value, String, u64)> {
    let mut editor = Driver::new();
    let text = |editor: &mut Driver| {
        let document = Document::of(editor.editor().session.scene());
        anonymous(&document.to_text(Some(&folder.join(LEVEL)), &Default::default()).unwrap())
    };
    let first = if is_titled { json!({"op": "save", "path": LEVEL}) } else { json!({"op": "new"}) };
    let (mut steps, mut made, mut unsaved) = (vec![(first, text(&mut editor), 0)], 0, 0);
    while steps.len() < 60 {
        let line = if is_titled && random.u8(..16) == 0 {
            unsaved = 0;
            json!({"op": "save"})
        } else {
            let (line, depth) = (random_edit(random, made, folder), editor.undo_depth());
            if editor.execute(line.clone())["ok"] == false || editor.undo_depth() == depth {
                continue;
            }
            made += usize::from(line["op"] == "create");
            unsaved += 1;
            line
        };
        steps.push((line, text(&mut editor), unsaved));
    }
    steps
}

fn every_reported_edit_comes_back(is_titled: bool) {
    let (scratch, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(9));
    let folder = &real_path(scratch.path());
    write_kit(&folder.join("kit.glb"), &[("Prop", "cone")]);
    for _ in 0..4 {
        let steps = rehearse(folder, is_titled, &mut random);
        let lines: Vec<_> = steps.iter().map(|(line, ..)| line.clone()).collect();
        for _ in 0..6 {
            fs::remove_dir_all(folder.join("state")).ok();
            let delay = Duration::from_micros(random.u64(..2000));
            let done = kill_during(folder, &lines, random.usize(1..lines.len()), delay);

            let reopen = json!({"op": "open", "path": is_titled.then_some(LEVEL), "recover": true});
            let replies = run(folder, &[reopen, json!({"op": "save", "path": "found.scene.ron"})]);
            let found = anonymous(&fs::read_to_string(folder.join("found.scene.ron")).unwrap());
            // The line that was running may have got as far as the disk.
            let mut allowed = steps[done - 1..].iter().take(2);
            assert!(
                allowed.any(|(_, text, unsaved)| *text == found && replies[0]["recoverable"] == *unsaved),
                "killed after line {done}, it gave {} and\n{found}",
                replies[0]
            );
            assert!(replies[0]["warnings"].is_null(), "{}", replies[0]);
        }
    }
}

#[test]
fn every_reported_edit_to_a_file_comes_back_after_a_kill_at_any_point() {
    every_reported_edit_comes_back(true);
}

#[test]
fn every_reported_edit_to_an_untitled_scene_comes_back_after_a_kill_at_any_point() {
    every_reported_edit_comes_back(false);
}

#[test]
fn edits_are_offered_until_they_are_saved_and_outlast_a_second_kill() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, status) = (folder.path(), json!({"op": "status"}));
    let recover = json!({"op": "open", "path": LEVEL, "recover": true});
    kill_after(folder, &[json!({"op": "save", "path": LEVEL}), create("A")]);
    let replies = run(folder, &[open(LEVEL), status.clone()]);
    assert_eq!([&replies[0]["recoverable"], &replies[1]["entities"]], [1, 0]);

    kill_after(folder, &[recover.clone(), create("B")]);
    let replies = run(folder, &[recover, status, json!({"op": "save"}), open(LEVEL)]);
    assert_eq!([&replies[0]["recoverable"], &replies[1]["undo_depth"], &replies[3]["recoverable"]], [2, 2, 0]);
    assert_eq!(replies[1]["dirty"], true);
    assert_eq!(fs::read_dir(folder.join("state/recovery")).unwrap().count(), 0);
}

#[test]
fn a_script_that_only_looks_at_recovered_untitled_work_leaves_it_recoverable() {
    let folder = tempfile::tempdir().unwrap();
    kill_after(folder.path(), &[create("Precious")]);
    run(folder.path(), &[create("Scratch"), create("More scratch")]);
    for _ in 0..2 {
        assert_eq!(run(folder.path(), &[json!({"op": "open", "recover": true})])[0]["recoverable"], 1);
    }
}

#[test]
fn an_orderly_end_leaves_no_offer_of_undone_edits_or_of_a_scripts_edits_to_a_model() {
    let folder = tempfile::tempdir().unwrap();
    write_kit(&folder.path().join("kit.glb"), &[("Prop", "cone")]);
    for _ in 0..2 {
        assert_eq!(run(folder.path(), &[open("kit.glb"), create("Scratch")])[0]["recoverable"], 0);
    }
    run(folder.path(), &[json!({"op": "save", "path": LEVEL}), create("A"), json!({"op": "undo"})]);
    assert_eq!(run(folder.path(), &[open(LEVEL)])[0]["recoverable"], 0);
}

#[test]
fn edits_made_after_exporting_over_the_opened_file_come_back() {
    for name in ["level.luth", "level.glb"] {
        let folder = tempfile::tempdir().unwrap();
        let (folder, export) = (folder.path(), json!({"op": "save", "path": name}));
        write_kit(&folder.join(name), &[("Floor", "cube")]);
        kill_after(folder, &[open(name), create("Exported"), export.clone()]);
        assert_eq!(run(folder, &[open(name)])[0]["recoverable"], 0, "{name}");

        kill_after(folder, &[open(name), create("Exported too"), export, create("Unsaved")]);
        let mut editor = Driver::new();
        editor.editor().session.keep_recovery_logs(folder.join("state/recovery"));
        assert_eq!(op!(editor, "open", "path": folder.join(name), "recover": true)["recoverable"], 2, "{name}");
        for entity in ["Floor", "Exported", "Exported too", "Unsaved"] {
            op!(editor, "get", "entity": entity);
        }
    }
}
