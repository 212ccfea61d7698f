//! `doctor`: what a bug report needs, and why drawing can't start. Each line is written as soon as it is known, so if a
//! driver crashes, the last one says how far it got.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use maquette_renderer::Options;
use maquette_renderer::graph::vulkano::device::physical::PhysicalDeviceType;
use maquette_renderer::graph::vulkano::memory::MemoryHeapFlags;
use maquette_renderer::graph::{Candidate, Gpu, GpuChoice, GpuOptions, GraphError, Presenter};
use maquette_session::EditorSession;
use serde_json::{Value, json};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use crate::editor::recovery_folder;
use crate::shell::{Folders, SystemDialogs, preferred_gpu};
use crate::window::{WindowError, with_hidden_window};
use crate::{Editor, Script};

/// The width and height of the trial picture.
const SIDE: usize = 64;

/// Returns whether a window can be drawn too. If nothing can, that is the error.
pub(super) fn run(mut choice: GpuChoice, cache_folder: Option<PathBuf>) -> Result<bool, Box<dyn Error>> {
    let folders = Folders::of_user();
    choice.preferred = choice.preferred.or_else(|| preferred_gpu(&folders));

    say("Maquette", env!("CARGO_PKG_VERSION"))?;
    say("System", system())?;
    for (label, folder) in
        [("Settings", folders.settings), ("Recovery", Some(recovery_folder())), ("Cache", cache_folder)]
    {
        say(label, folder.map_or("none".to_owned(), |folder| folder.display().to_string()))?;
    }
    for (name, value) in std::env::vars_os() {
        if ["MAQUETTE_", "VK_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            say("Variable", format_args!("{}={}", name.display(), value.display()))?;
        }
    }

    let for_window = with_hidden_window(|window| examine(window, &choice))?;
    let can_open_window = for_window.is_some();
    choice.preferred = for_window.or(choice.preferred);
    let drawn = draw_and_pick(choice);
    match &drawn {
        Ok(gpu) => say("Drawing", format_args!("works, with {gpu}"))?,
        Err(_) => say("Drawing", "fails")?,
    }
    drawn.map(|_| can_open_window)
}

fn say(label: &str, text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{label:<10}{text}")
}

fn system() -> String {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME=")).unwrap_or(std::env::consts::OS);
    format!("{}, {}", name.trim_matches('"'), std::env::consts::ARCH)
}

/// Describes the display and the GPUs. Returns the name of the one that would draw the window, if any would.
fn examine(window: Result<Arc<Window>, WindowError>, choice: &GpuChoice) -> io::Result<Option<String>> {
    let mut options = GpuOptions { choice: choice.clone(), ..GpuOptions::default() };
    if let Ok(window) = &window {
        say("Display", display(window))?;
        let has_dialogs = SystemDialogs::over(window.clone()).is_some_and(|dialogs| dialogs.is_present());
        say("Dialogs", if has_dialogs { "the system's, or Maquette's own" } else { "Maquette's own" })?;
        options.window = Some(window.clone());
    }
    // Drivers that can't draw to this display are still worth listing.
    match Gpu::survey(&options).or_else(|_| Gpu::survey(&GpuOptions::default())) {
        Ok(candidates) => describe_gpus(&candidates)?,
        Err(error) => say("Vulkan", error)?,
    }
    if let Some(preferred) = &choice.preferred {
        say("Preferred", preferred)?;
    }
    match window.map_err(|error| error.to_string()).and_then(|_| open(options).map_err(|error| error.to_string())) {
        Ok(gpu) => {
            say("Window", gpu.fallback_notice().unwrap_or_else(|| format!("Drawing with {}", gpu.name())))?;
            Ok(Some(gpu.name().to_owned()))
        }
        Err(reason) => {
            say("Window", format_args!("can't open: {reason}"))?;
            Ok(None)
        }
    }
}

fn open(options: GpuOptions) -> Result<Arc<Gpu>, GraphError> {
    let gpu = Gpu::new(options)?;
    Presenter::new(gpu.clone())?;
    Ok(gpu)
}

fn display(window: &Window) -> String {
    let mut text = match window.window_handle().map(|handle| handle.as_raw()) {
        Ok(RawWindowHandle::Wayland(_)) => "Wayland",
        Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)) => "X11",
        _ => std::env::consts::OS,
    }
    .to_owned();
    if let Ok(desktop) = std::env::var("XDG_CURRENT_DESKTOP") {
        text += &format!(", {desktop}");
    }
    if let Some(monitor) = window.available_monitors().next() {
        text += &format!(", {}x{}", monitor.size().width, monitor.size().height);
    }
    text
}

fn describe_gpus(candidates: &[Candidate]) -> io::Result<()> {
    if let Some(first) = candidates.first() {
        say("Vulkan", format_args!("loader {}", first.device.instance().library().api_version()))?;
    }
    for (number, Candidate { device, lacks, does_without, .. }) in (1..).zip(candidates) {
        let properties = device.properties();
        let kind = match properties.device_type {
            PhysicalDeviceType::DiscreteGpu => "discrete",
            PhysicalDeviceType::IntegratedGpu => "integrated",
            PhysicalDeviceType::Cpu => "software",
            _ => "virtual or other",
        };
        let heaps = device.memory_properties().memory_heaps.iter();
        let own_heaps = heaps.filter(|heap| heap.flags.contains(MemoryHeapFlags::DEVICE_LOCAL));
        let mebibytes = own_heaps.map(|heap| heap.size >> 20).max().unwrap_or(0);
        let [driver, release] =
            [&properties.driver_name, &properties.driver_info].map(|text| text.as_deref().unwrap_or("?"));

        say(&format!("GPU {number}"), &properties.device_name)?;
        say("", format_args!("{kind}, {mebibytes} MiB, Vulkan {}", properties.api_version))?;
        say("", format_args!("driver {driver}, {release}"))?;
        for lack in lacks {
            say("", format_args!("can't be used: it lacks {lack}"))?;
        }
        for extra in does_without.iter().filter(|_| lacks.is_empty()) {
            say("", format_args!("does without {extra}"))?;
        }
    }
    Ok(())
}

/// Draws a cube as the editor would, and clicks on it. Returns the name of the GPU that did.
fn draw_and_pick(choice: GpuChoice) -> Result<String, Box<dyn Error>> {
    let mut options = Options::default();
    options.gpu = choice;
    let mut script = Script::new(Editor::with_options(EditorSession::default(), options));
    let mut run = |request: Value| {
        let reply = script.execute(request);
        if let Some(error) = reply["error"].as_str() {
            return Err(error.to_owned());
        }
        let picture = script.editor().screenshot().map_err(|error| error.to_string())?;
        Ok((reply, picture.rgba))
    };
    run(json!({"op": "viewport", "size": [SIDE, SIDE]}))?;
    let (_, empty) = run(json!({"op": "camera", "eye": [2, 2, 2], "target": [0, 0, 0]}))?;
    let (cube, with_cube) = run(json!({"op": "create", "name": "Cube", "kind": "cube"}))?;
    if with_cube == empty {
        return Err("the GPU took the work, but its picture of a cube is empty. Update its driver".into());
    }
    let (found, _) = run(json!({"op": "pick", "at": [SIDE / 2, SIDE / 2]}))?;
    if found["entity"] != cube["uuid"] {
        return Err("the GPU drew a cube, but can't find it under the pointer. Update its driver".into());
    }
    Ok(script.editor().renderer().map(|renderer| renderer.device_name().to_owned()).unwrap_or_default())
}
