//! Puts the icon into the Windows programs, where Explorer and shortcuts find it.

fn main() {
    println!("cargo::rerun-if-changed=windows");
    // It does nothing for another system, and nothing to a game's own editor.
    #[cfg(feature = "no-console")]
    embed_resource::compile_for("windows/icon.rc", ["editor_app", "maquette"], embed_resource::NONE)
        .manifest_optional()
        .expect("the icon's resource compiles");
}
