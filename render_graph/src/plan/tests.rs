use vulkano::format::Format;
use vulkano::image::ImageLayout;
use vulkano::sync::PipelineStages;

use super::*;

fn desc() -> ImageDesc {
    ImageDesc::new(Format::R8G8B8A8_UNORM, [16, 16])
}

fn draw(graph: &mut Graph, name: &str, input: Option<ImageHandle>, output: ImageHandle) -> ImageHandle {
    let pass = graph.add_pass(name);
    if let Some(input) = input {
        graph.read(pass, input, Access::GraphicsRead);
    }
    graph.overwrite(pass, output, Access::ColorAttachment)
}

fn look(graph: &mut Graph, handle: impl Handle, access: Access) {
    let pass = graph.add_pass("look");
    graph.read(pass, handle, access);
    graph.keep(pass);
}

fn names(graph: &Graph) -> Vec<&str> {
    graph.compile().unwrap().passes().iter().map(|pass| graph.passes[pass.0].name.as_str()).collect()
}

fn fresh(plan: &FramePlan) -> Vec<SlotState> {
    plan.slots.iter().map(|slot| SlotState::undefined(slot.shape, PipelineStages::empty())).collect()
}

fn barriers(graph: &Graph) -> Vec<Vec<Barrier>> {
    let plan = graph.compile().unwrap();
    let mut states = fresh(&plan);
    plan.passes().iter().map(|&pass| graph.barriers(&plan, pass, &mut states)).collect()
}

#[test]
fn passes_that_nothing_needs_are_culled() {
    let mut graph = Graph::default();
    let [a, b] = ["a", "b"].map(|name| graph.create_image(name, desc()));
    let screen = graph.import_image("screen", desc());
    let a = draw(&mut graph, "replaced", None, a);
    let a = draw(&mut graph, "needed", None, a);
    draw(&mut graph, "unread", Some(a), b);
    draw(&mut graph, "final", Some(a), screen);
    assert_eq!(names(&graph), ["needed", "final"]);
    assert_eq!(graph.compile().unwrap().slot(b), None);
}

#[test]
fn writing_one_layer_keeps_the_writers_of_the_others() {
    let mut graph = Graph::default();
    let array = graph.create_image("cascades", desc().with_layers(2));
    let array = draw(&mut graph, "near", None, array.layer(0));
    let array = draw(&mut graph, "far", None, array.layer(1));
    look(&mut graph, array, Access::GraphicsRead);
    assert_eq!(names(&graph), ["near", "far", "look"]);
    assert_eq!(barriers(&graph).iter().map(Vec::len).collect::<Vec<_>>(), [1, 1, 2]);
}

#[test]
fn faults_name_the_pass_and_the_resource() {
    let message = |declare: fn(&mut Graph, ImageHandle)| {
        let mut graph = Graph::default();
        let image = graph.create_image("ids", desc());
        declare(&mut graph, image);
        graph.compile().unwrap_err().to_string()
    };
    assert_eq!(
        message(|graph, image| {
            let old = draw(graph, "first", None, image);
            draw(graph, "second", None, old);
            look(graph, old, Access::GraphicsRead);
        }),
        "pass \"look\" uses \"ids\" through an outdated handle: pass \"second\" has written it since"
    );
    assert_eq!(
        message(|graph, image| look(graph, image, Access::GraphicsRead)),
        "pass \"look\" uses \"ids\" before anything has written it"
    );
    assert_eq!(
        message(|graph, image| {
            let image = draw(graph, "first", None, image);
            draw(graph, "feedback", Some(image), image);
        }),
        "pass \"feedback\" uses \"ids\" both as GraphicsRead and as ColorAttachment"
    );
    assert_eq!(
        message(|graph, image| {
            let image = draw(graph, "first", None, image);
            look(graph, image, Access::Indirect);
        }),
        "pass \"look\" uses \"ids\" as Indirect, which does not suit it"
    );
    assert!(message(|graph, image| _ = draw(graph, "deep", None, image.mip(1))).ends_with("that it does not have"));
}

#[test]
fn transients_share_memory_only_when_their_lifetimes_are_apart() {
    let mut graph = Graph::default();
    let [a, b, c] = ["a", "b", "c"].map(|name| graph.create_image(name, desc()));
    let a = draw(&mut graph, "one", None, a);
    let b = draw(&mut graph, "two", Some(a), b);
    let c = draw(&mut graph, "three", Some(b), c);
    look(&mut graph, c, Access::TransferRead);
    let plan = graph.compile().unwrap();
    assert_eq!(plan.slot(a), plan.slot(c));
    assert_ne!(plan.slot(a), plan.slot(b));
    let reuse = barriers(&graph)[2].iter().copied().find(|barrier| Some(barrier.slot) == plan.slot(c)).unwrap();
    assert!(reuse.source.0.contains(PipelineStages::FRAGMENT_SHADER), "the new tenant waits for the old one's readers");
}

#[test]
fn a_second_read_of_the_same_kind_needs_no_barrier() {
    let mut graph = Graph::default();
    let buffer = graph.create_buffer("draws", 64);
    let pass = graph.add_pass("cull");
    let buffer = graph.write(pass, buffer, Access::ComputeWrite);
    for access in [Access::Indirect, Access::Indirect, Access::GraphicsRead] {
        look(&mut graph, buffer, access);
    }
    assert_eq!(barriers(&graph).iter().map(Vec::len).collect::<Vec<_>>(), [0, 1, 0, 1]);
}

#[test]
fn the_dump_shows_versions_and_culled_passes() {
    let mut graph = Graph::default();
    let image = graph.create_image("the \"sky\"", desc());
    draw(&mut graph, "unread", None, image);
    let dot = graph.to_dot();
    for line in [r#"[label="the \"sky\" v1""#, "p0 -> r0v1;", r#"[label="unread" shape=box style=dashed]"#] {
        assert!(dot.contains(line), "{line} is missing from {dot}");
    }
}

/// The model: every two accesses to the same memory of which one writes are joined by a chain of barriers, and every
/// access finds its layout. Two frames are run, since hazards cross them.
#[test]
fn random_frames_have_every_hazard_covered() {
    use Access::*;
    const ACCESSES: [Access; 6] =
        [TransferRead, GraphicsRead, ComputeRead, TransferWrite, ComputeWrite, ColorAttachment];
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut graph = Graph::default();
        let mut images: Vec<_> = (0..5).map(|_| graph.create_image("image", desc())).collect();
        for _ in 0..14 {
            let (pass, index) = (graph.add_pass("pass"), random.usize(..images.len()));
            let first = if images[index].0.version == 0 { 3 } else { 0 };
            match ACCESSES[random.usize(first..6)] {
                access if access.writes() => images[index] = graph.write(pass, images[index], access),
                access => graph.read(pass, images[index], access),
            }
            if random.bool() {
                graph.keep(pass);
            }
        }
        let plan = graph.compile().unwrap();
        let mut states = fresh(&plan);
        let mut layouts = vec![ImageLayout::Undefined; plan.slots.len()];
        // For each slot, every earlier access with the stages that are known to come after it.
        let mut history: Vec<Vec<(Access, PipelineStages)>> = vec![Vec::new(); plan.slots.len()];
        for &pass in plan.passes().iter().chain(plan.passes()) {
            for barrier in graph.barriers(&plan, pass, &mut states) {
                assert_eq!(std::mem::replace(&mut layouts[barrier.slot], barrier.new_layout), barrier.old_layout);
                for (earlier, after) in &mut history[barrier.slot] {
                    if barrier.source.0.contains(earlier.scope().0) || barrier.source.0.intersects(*after) {
                        *after |= barrier.destination.0;
                    }
                }
            }
            let Use { target, access, .. } = graph.passes[pass.0].uses[0];
            let slot = plan.slot_of[target.resource].unwrap();
            assert_eq!(layouts[slot], access.for_image().unwrap().0, "seed {seed}");
            for (earlier, after) in &history[slot] {
                let hazard = earlier.writes() || access.writes();
                assert!(!hazard || after.contains(access.scope().0), "seed {seed}: {earlier:?} then {access:?}");
            }
            history[slot].push((access, PipelineStages::empty()));
        }
    }
}
