//! What the editor makes of the machine that it is on: `doctor`, the choice of a GPU, and the desktop's entry for it.
#![cfg(target_os = "linux")]

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::desktop::Desktop;
use crate::driver::run_script;

/// Its exit status, and all that it printed with single spaces between the words.
fn doctor(mut program: Command) -> (Option<i32>, String) {
    let output = program.arg("doctor").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code(), text.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[test]
fn doctor_draws_and_says_whether_the_display_or_the_driver_is_missing() {
    let (desktop, wayland) = (Desktop::new(), Desktop::new().with_wayland());
    let [well, mut no_display, mut no_driver] = [(); 3].map(|()| desktop.editor());
    no_display.env_remove("DISPLAY");
    no_driver.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
    let cases = [
        (well, 0, ["Display X11", "GPU 1", "Window Drawing with", "Drawing works"]),
        (wayland.editor(), 0, ["Display Wayland", "Vulkan loader 1.", "Window Drawing with", "Drawing works"]),
        (no_display, 1, ["GPU 1", "Window can't open", "no display", "Drawing works"]),
        (no_driver, 2, ["VK_DRIVER_FILES=none.json", "Display X11", "Drawing fails", "mesa-vulkan-drivers"]),
    ];
    for (program, expected, words) in cases {
        let (status, report) = doctor(program);
        assert!(status == Some(expected) && words.iter().all(|word| report.contains(word)), "{status:?}: {report}");
    }
}

#[test]
fn the_flag_goes_before_the_variable_and_that_before_the_preference_and_an_absent_gpu_is_passed_over() {
    let desktop = Desktop::new();
    fs::create_dir_all(desktop.path("config/maquette")).unwrap();
    fs::write(desktop.path("config/maquette/settings.json"), r#"{"gpu": "Abacus"}"#).unwrap();
    let [mut preference, mut variable, mut flag, mut script] = [(); 4].map(|()| desktop.editor());
    preference.env_remove("MAQUETTE_GPU");
    variable.env("MAQUETTE_GPU", "Loom");
    flag.env("MAQUETTE_GPU", "Loom").args(["--gpu", "Slate"]);
    for (program, name) in [(preference, "Abacus"), (variable, "Loom"), (flag, "Slate")] {
        let (status, report) = doctor(program);
        assert!(status == Some(0) && report.contains(&format!("since there is no GPU \"{name}\"")), "{report}");
    }
    script.args(["--gpu", "Slate"]);
    let (replies, _) = run_script(script, &[json!({"op": "pick", "at": [5, 5]})]);
    assert!(replies[0]["ok"] == true && replies[0]["warnings"].to_string().contains("Slate"), "{replies:?}");
}

#[test]
fn the_desktop_entry_is_valid_and_has_the_name_by_which_tests_find_the_window() {
    let entry = concat!(env!("CARGO_MANIFEST_DIR"), "/share/applications/maquette.desktop");
    let output = Command::new("desktop-file-validate").arg(entry).output();
    let output = output.expect("desktop-file-utils is needed; `cargo xtask test` installs it");
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    assert!(fs::read_to_string(entry).unwrap().lines().any(|line| line == "StartupWMClass=maquette"));
}
