//! `cargo xtask dist`: the optimised editor in one archive, with its manual and the licences of all that it contains.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Result, built, capture, cargo, execute, program, root};

const PAPERS: [&str; 4] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE", "docs"];
/// The licence texts of libraries whose packages leave them out.
const UNPACKAGED_LICENCES: [(&str, &str); 1] = [("lucide-icons", include_str!("lucide-license.txt"))];
/// The first is the same for all who use it, and we ship it. The second asks for no notice.
const LICENCES_WITHOUT_OWN_TEXT: [&str; 2] = ["Apache-2.0", "Unlicense"];

pub fn run() -> Result {
    let host = host()?;
    let programs = build(&host)?;
    let (folder, name) = (built("dist")?, format!("maquette-{}-{host}", env!("CARGO_PKG_VERSION")));
    let stage = folder.join(&name);
    if stage.exists() {
        fs::remove_dir_all(&stage)?;
    }
    fs::create_dir_all(&stage)?;
    for name in programs {
        copy(&built("release")?.join(program(name)), &stage)?;
    }
    if cfg!(target_os = "linux") {
        // The desktop entry, the icons and the type of scene files.
        copy(&root().join("editor_app/share"), &stage)?;
    }
    PAPERS.iter().try_for_each(|paper| copy(&root().join(paper), &stage))?;
    fs::write(stage.join("THIRD-PARTY.txt"), notices(&host)?)?;

    let archive = format!("{name}.{}", if cfg!(windows) { "zip" } else { "tar.gz" });
    execute(archiver().args(["-caf", &archive, &name]).current_dir(&folder))?;
    println!("{}", folder.join(archive).display());
    Ok(())
}

/// Builds this system's programs, and gives their names.
fn build(host: &str) -> Result<&'static [&'static str]> {
    let mut build = cargo("build", "editor_app");
    build.args(["--locked", "--release"]);
    if !cfg!(windows) {
        return execute(&mut build).map(|()| &["editor_app"][..]);
    }
    // With the C runtime built in, a user needs no Visual C++ redistributable.
    build.arg("--config").arg(format!("target.{host}.rustflags=['-Ctarget-feature=+crt-static']"));
    execute(build.arg("--features=no-console"))?;
    Ok(&["editor_app", "maquette"])
}

fn archiver() -> Command {
    // Only Windows's own tar writes zip files. The one that comes with git would give a tar file that name.
    let windows = std::env::var_os("SystemRoot").filter(|_| cfg!(windows));
    let mut tar = Command::new(windows.map_or("tar".into(), |windows| Path::new(&windows).join("System32/tar.exe")));
    // Or macOS adds a hidden twin of each file, for its attributes.
    tar.env("COPYFILE_DISABLE", "1");
    tar
}

pub fn host() -> Result<String> {
    let version = capture(Command::new("rustc").arg("-vV"))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    Ok(host.ok_or("rustc does not name its host".to_owned())?.to_owned())
}

/// Copies a file or a whole folder into `parent`.
fn copy(source: &Path, parent: &Path) -> Result {
    let target = parent.join(source.file_name().unwrap_or_default());
    if source.is_dir() {
        fs::create_dir(&target)?;
        return fs::read_dir(source)?.try_for_each(|entry| copy(&entry?.path(), &target));
    }
    fs::copy(source, target).map(drop).map_err(|error| format!("cannot copy {}: {error}", source.display()).into())
}

/// Lists each library in the editor with its licence, then gives each licence text once, under all who ship it.
fn notices(host: &str) -> Result<String> {
    let tree = capture(
        cargo("tree", "editor_app")
            .args(["--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--color=never"])
            .arg("--format={p}|{l}"),
    )?;
    let libraries: BTreeSet<_> =
        tree.lines().filter_map(|line| line.trim_end_matches(" (*)").split_once('|')).collect();
    let folders = package_folders(host)?;

    let mut list = String::from("The editor contains these libraries. Their licences follow.\n\n");
    let mut texts = BTreeMap::<String, Vec<&str>>::new();
    texts.insert(fs::read_to_string(root().join("editor_app/fonts/LICENSE.txt"))?, vec!["the Inter font"]);
    for (library, licence) in libraries {
        // A registry's packages are unpacked as NAME-VERSION. Ours are not.
        let Some(folder) = folders.iter().find(|folder| folder.ends_with(library.replacen(" v", "-", 1))) else {
            continue;
        };
        list += &format!("{library}: {licence}\n");
        for text in licence_texts(library, licence, folder)? {
            texts.entry(text).or_default().push(library);
        }
    }
    let rule = "=".repeat(80);
    Ok(texts.iter().fold(list, |all, (text, users)| format!("{all}\n{rule}\n{}\n{rule}\n\n{text}", users.join("\n"))))
}

fn package_folders(host: &str) -> Result<Vec<PathBuf>> {
    let metadata = capture(cargo("metadata", ".").args(["--locked", "--format-version=1", "--filter-platform", host]))?;
    let manifests = metadata.split(r#""manifest_path":""#).skip(1).filter_map(|rest| rest.split('"').next());
    Ok(manifests.filter_map(|manifest| Some(Path::new(&manifest.replace(r"\\", r"\")).parent()?.to_owned())).collect())
}

fn licence_texts(library: &str, licence: &str, package: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for file in licence_files(package)? {
        texts.push(String::from_utf8_lossy(&fs::read(file)?).into_owned());
    }
    let ours = UNPACKAGED_LICENCES.iter().find(|(name, _)| library.split(' ').next() == Some(name));
    texts.extend(ours.map(|(_, text)| (*text).to_owned()));
    if texts.is_empty() && !licence.split(" OR ").any(|choice| LICENCES_WITHOUT_OWN_TEXT.contains(&choice)) {
        return Err(format!("{library} is under {licence} but has no licence file; add its text to dist.rs").into());
    }
    Ok(texts)
}

/// The licences at the top of a package, and the text files beside any fonts that it embeds.
fn licence_files(package: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(package)?.chain(fs::read_dir(package.join("fonts")).into_iter().flatten()) {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_licence = ["licen", "copying", "notice", "unlicense"].iter().any(|start| name.starts_with(start));
        if path.is_file() && (is_licence || path.parent() != Some(package) && name.ends_with(".txt")) {
            found.push(path);
        }
    }
    Ok(found)
}
