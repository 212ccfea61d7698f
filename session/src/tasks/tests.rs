use std::sync::mpsc::{self, Sender};

use maquette_scene::Scene;

use super::*;

/// Starts a task, named for its kind, that runs until the sender is dropped.
fn start(tasks: &mut Tasks, kind: TaskKind, epoch: Epoch) -> Sender<()> {
    let (gate, opened) = mpsc::channel::<()>();
    tasks.spawn(kind, format!("{kind:?}"), epoch, move |_| {
        opened.recv().unwrap_err();
        Ok(Box::new(|_| Ok(())))
    });
    gate
}

fn end(tasks: &Tasks, kind: TaskKind, gate: Sender<()>) {
    drop(gate);
    while tasks.any(|task| task.kind == kind && !task.has_ended()) {
        thread::yield_now();
    }
}

fn take_all_ended(tasks: &mut Tasks) -> Vec<TaskKind> {
    std::iter::from_fn(|| tasks.take_ended()).map(|task| task.kind).collect()
}

#[test]
fn file_work_is_taken_in_in_order_and_only_derived_work_overtakes_it() {
    let (mut tasks, epoch) = (Tasks::default(), Scene::new().epoch());
    let slow = start(&mut tasks, TaskKind::Load, epoch);
    for kind in [TaskKind::Write, TaskKind::Compute, TaskKind::Derive] {
        let gate = start(&mut tasks, kind, epoch);
        end(&tasks, kind, gate);
    }
    assert_eq!(take_all_ended(&mut tasks), [TaskKind::Derive]);
    end(&tasks, TaskKind::Load, slow);
    assert_eq!(take_all_ended(&mut tasks), [TaskKind::Load, TaskKind::Write, TaskKind::Compute]);
}

#[test]
fn a_save_is_shown_and_taken_in_ahead_of_an_older_computation() {
    let (mut tasks, epoch) = (Tasks::default(), Scene::new().epoch());
    let _slow = start(&mut tasks, TaskKind::Compute, epoch);
    let save = start(&mut tasks, TaskKind::Write, epoch);
    assert_eq!(tasks.shown().unwrap().kind, TaskKind::Write);
    end(&tasks, TaskKind::Write, save);
    assert_eq!(take_all_ended(&mut tasks), [TaskKind::Write]);
}

#[test]
fn a_new_epoch_cancels_all_but_file_work_and_says_so_once() {
    let (mut tasks, mut scene) = (Tasks::default(), Scene::new());
    let _gates =
        [TaskKind::Load, TaskKind::Compute, TaskKind::Derive].map(|kind| start(&mut tasks, kind, scene.epoch()));
    assert!(tasks.cancel_outdated(scene.epoch()).is_empty());

    scene.raise_epoch();
    assert_eq!(tasks.cancel_outdated(scene.epoch()), ["Compute was cancelled, since the scene was replaced"]);
    assert!(tasks.cancel_outdated(scene.epoch()).is_empty());
    assert_eq!(take_all_ended(&mut tasks), [TaskKind::Compute, TaskKind::Derive]);
}
