//! The Maquette scene editor, with the built-in components.

fn main() -> std::process::ExitCode {
    editor_app::run(maquette_scene::Registry::new())
}
