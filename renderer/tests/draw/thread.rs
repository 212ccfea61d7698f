//! What the render thread does with empty viewports, idle frames and failures.

use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use glam::{Affine3A, Vec2};
use maquette_assets::Primitive;
use maquette_renderer::graph::{Frame, GraphError, Result};
use maquette_renderer::{Event, Extension, Options, Picture, RenderError, SceneFrame};

use crate::studio::*;

type Fault = fn() -> Result;

/// Says how much each frame drew, and fails the frames that it is told to.
struct Probe {
    faults: Receiver<Fault>,
    drawn: Sender<&'static str>,
}

impl Extension for Probe {
    fn add_passes<'a>(
        &'a mut self,
        frame: &mut Frame<'a>,
        _: &SceneFrame<'a>,
        picture: Option<&mut Picture>,
    ) -> Result {
        _ = self.drawn.send(match (picture, frame.find_image("radiance")) {
            (None, _) => "nothing",
            (Some(_), None) => "feedback",
            (Some(_), Some(_)) => "scene",
        });
        self.faults.try_recv().map_or(Ok(()), |fault| fault())
    }
}

fn probed() -> (Studio, Sender<Fault>, Receiver<&'static str>) {
    let ((inject, faults), (drawn, seen)) = (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
    let mut options = Options::default();
    options.extensions.push(Box::new(Probe { faults, drawn }));
    let mut studio = Studio::with(options);
    studio.add(Primitive::Cube.id(), unlit(1.0, 0.0, 0.0), Affine3A::IDENTITY);
    (studio, inject, seen)
}

#[test]
fn only_what_changed_and_is_wanted_is_drawn() {
    let (mut studio, _, drawn) = probed();
    studio.publish();
    assert_eq!(drawn.recv(), Ok("nothing"));
    let shoot = |studio: &mut Studio| (studio.shoot().at(0.0, 0.0, 0.0), drawn.recv().unwrap());
    assert_eq!(shoot(&mut studio), (RED, "scene"));
    assert_eq!(shoot(&mut studio), (RED, "nothing"));
    studio.snapshot.overlay.line(&[Vec2::ZERO, Vec2::X * 9.0], 1.0, [255; 4]);
    assert_eq!(shoot(&mut studio), (RED, "feedback"));
    studio.set(0, None);
    assert_eq!(shoot(&mut studio), (BLACK, "scene"));
}

#[test]
fn edits_made_while_the_viewport_has_no_area_are_there_afterwards() {
    let mut studio = Studio::new();
    studio.shoot();
    for (x, [width, height]) in [(-1.0, [0, 0]), (1.0, [128, 0])] {
        studio.resize(width, height);
        studio.add(Primitive::Cube.id(), unlit(0.0, 1.0, 0.0), at(x, 0.0, 0.0));
        studio.snapshot.screenshots += 1;
        let sequence = studio.publish();
        assert!(matches!(studio.next_event(), Event::Skipped(RenderError::NoArea)));
        studio.renderer.mailbox().wait_acknowledged(sequence, None);
    }
    studio.resize(77, 51);
    let shot = studio.shoot();
    assert_eq!((shot.screenshot.extent, shot.at(-1.0, 0.0, 0.0), shot.at(1.0, 0.0, 0.0)), ([77, 51], GREEN, GREEN));
}

#[test]
fn running_out_of_memory_is_reported_and_loses_no_update() {
    // Once costs only the picture; twice, the scene's updates too.
    for failures in 1..=2 {
        let (mut studio, inject, _) = probed();
        (0..20).for_each(|_| _ = studio.add(Primitive::Cube.id(), unlit(0.0, 1.0, 0.0), at(2.0, 0.0, 0.0)));
        (0..failures).for_each(|_| inject.send(|| Err(GraphError::OutOfMemory)).unwrap());
        studio.snapshot.screenshots += 1;
        studio.publish();
        let Event::Skipped(failure) = studio.next_event() else { panic!("not skipped") };
        assert_eq!(failure.to_string(), "the GPU is out of memory");
        let shot = studio.shoot();
        assert_eq!([shot.at(0.0, 0.0, 0.0), shot.at(2.0, 0.0, 0.0)], [RED, GREEN]);
    }
}

#[test]
fn a_lost_device_or_a_panic_stops_the_thread_with_its_cause() {
    let faults: [(Fault, _); 2] = [
        (|| Err(GraphError::DeviceLost), "the GPU device was lost"),
        (|| panic!("on purpose"), "the render thread failed: on purpose"),
    ];
    for (fault, message) in faults {
        let (mut studio, inject, _) = probed();
        inject.send(fault).unwrap();
        studio.publish();
        let Event::Stopped(failure) = studio.next_event() else { panic!("not stopped") };
        assert_eq!(failure.to_string(), message);
        // The main thread goes on unharmed.
        let sequence = studio.publish();
        assert_eq!(studio.renderer.mailbox().wait_acknowledged(sequence, None), maquette_mailbox::Wait::Closed);
    }
}

#[test]
fn more_instances_than_the_device_can_address_are_refused_by_number() {
    let mut studio = Studio::new();
    let mailbox = studio.renderer.mailbox();
    mailbox.slot().snapshot.instances.len = 1 << 24;
    mailbox.publish();
    let Event::Skipped(failure) = studio.next_event() else { panic!("not skipped") };
    assert!(failure.to_string().starts_with("the scene has 16777216 instances, and this GPU can hold"), "{failure}");
    assert_eq!(studio.shoot().at(0.0, 0.0, 0.0), BLACK);
}

#[test]
fn the_main_thread_is_woken_for_a_screenshot_and_not_for_a_plain_frame() {
    let (wake, woken) = crossbeam_channel::unbounded();
    let mut options = Options::default();
    (options.wake, options.continuous) = (Arc::new(move || wake.send(()).unwrap()), true);
    let mut studio = Studio::with(options);
    let sequence = studio.publish();
    studio.renderer.mailbox().wait_acknowledged(sequence, None);
    studio.shoot();
    assert!(studio.renderer.shut_down().is_empty());
    assert_eq!(woken.try_iter().count(), 1);
}
