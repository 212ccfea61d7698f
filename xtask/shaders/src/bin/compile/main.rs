//! Compiles each `CRATE/shaders/NAME.{vert,frag,comp}` to `CRATE/shaders/spv/NAME.*.spv`, or checks that this has been
//! done. An include is sought beside the file that names it, then in `renderer/shaders`.
//!
//! The SPIR-V is not optimised: drivers do that anyway, and the layout checks need the names.

mod checks;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Shader {
    output: PathBuf,
    words: Vec<u32>,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().collect();
    let outcome = match &arguments[..] {
        [_, mode, root] => run(mode == "write", Path::new(root)),
        _ => Err("run this as `cargo xtask shaders`".into()),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(write: bool, root: &Path) -> Result {
    let compiler = Compiler::new().ok_or("shaderc failed to start")?;
    let crates: Vec<PathBuf> = entries(root).into_iter().filter(|folder| folder.join("Cargo.toml").is_file()).collect();
    let mut shaders = Vec::new();
    for source in crates.iter().flat_map(|folder| entries(&folder.join("shaders"))) {
        shaders.extend(compile(&compiler, root, &source)?);
    }

    let mut stale = Vec::new();
    for Shader { output, words } in &shaders {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        if fs::read(output).ok().as_ref() != Some(&bytes) {
            stale.push(output.clone());
            if write {
                write_file(output, &bytes)?;
            }
        }
    }
    let committed = crates.iter().flat_map(|folder| entries(&folder.join("shaders/spv")));
    for orphan in committed.filter(|file| shaders.iter().all(|shader| shader.output != *file)) {
        if write {
            fs::remove_file(&orphan)?;
        }
        stale.push(orphan);
    }
    for file in &stale {
        println!("{} {}", if write { "updated" } else { "stale:" }, file.strip_prefix(root)?.display());
    }
    if !write && !stale.is_empty() {
        return Err("the committed SPIR-V is out of date; run `cargo xtask shaders`".into());
    }
    println!("{} shaders are up to date", shaders.len());

    let (path, source) = (std::env::var("MAQUETTE_LAYOUT_CHECKS")?, checks::generate(&crates, &shaders)?);
    // Left alone when it is the same, so that the checks are not built again.
    if fs::read_to_string(&path).ok().as_ref() != Some(&source) {
        write_file(Path::new(&path), source.as_bytes())?;
    }
    Ok(())
}

fn compile(compiler: &Compiler, root: &Path, source: &Path) -> Result<Option<Shader>> {
    let kind = match source.extension().and_then(|extension| extension.to_str()) {
        Some("vert") => ShaderKind::Vertex,
        Some("frag") => ShaderKind::Fragment,
        Some("comp") => ShaderKind::Compute,
        _ => return Ok(None),
    };
    let mut options = CompileOptions::new().ok_or("shaderc failed to start")?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_3 as u32);
    options.set_warnings_as_errors();
    options.set_include_callback(|name, _, includer, _| {
        let places = [Path::new(includer).with_file_name(name), root.join("renderer/shaders").join(name)];
        let read = |path: &PathBuf| {
            Some(ResolvedInclude { content: fs::read_to_string(path).ok()?, resolved_name: path.display().to_string() })
        };
        places.iter().find_map(read).ok_or_else(|| format!("there is no {name}"))
    });
    let text = fs::read_to_string(source)?;
    let compiled = compiler.compile_into_spirv(&text, kind, &source.to_string_lossy(), "main", Some(&options))?;
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    Ok(Some(Shader { output: source.with_file_name(format!("spv/{name}.spv")), words: compiled.as_binary().to_vec() }))
}

/// What a folder holds, in order; nothing if it is no folder.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn write_file(path: &Path, bytes: &[u8]) -> Result {
    fs::create_dir_all(path.parent().ok_or("a file needs a folder")?)?;
    Ok(fs::write(path, bytes)?)
}
