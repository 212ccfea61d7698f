//! The Khronos glTF validator, which is an npm package. It is installed beside this program on first use.

use std::path::PathBuf;
use std::process::Command;

use crate::Result;

const VERSION: &str = "2.0.0-dev.3.10";

/// Prints a line of JSON for each file: the list of its errors.
const SCRIPT: &str = r#"
const validator = require("gltf-validator"), fs = require("fs");
(async () => {
  for (const path of process.argv.slice(1)) {
    const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)), { maxIssues: 0 });
    const errors = report.issues.messages.filter((issue) => issue.severity === 0);
    console.log(JSON.stringify(errors.map((issue) => `${issue.pointer}: ${issue.message}`)));
  }
})();
"#;

/// Validates each (original, export), and returns how many have errors.
pub fn check(exports: &[(PathBuf, PathBuf)]) -> Result<usize> {
    let folder = std::env::current_exe()?.with_file_name(format!("gltf-validator-{VERSION}"));
    if !folder.join("node_modules/gltf-validator").exists() {
        std::fs::create_dir_all(&folder)?;
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args(["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"]).arg(&folder);
        output(npm.arg(format!("gltf-validator@{VERSION}")))?;
    }
    let mut node = Command::new("node");
    let reports =
        output(node.current_dir(&folder).args(["-e", SCRIPT]).args(exports.iter().map(|(_, export)| export)))?;
    let reports: Vec<Vec<String>> = reports.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>()?;
    if reports.len() != exports.len() {
        return Err(format!("the validator reported on {} of {} files", reports.len(), exports.len()).into());
    }
    let failed = exports.iter().zip(&reports).filter_map(|((original, _), errors)| Some((original, errors.first()?)));
    Ok(failed
        .inspect(|(original, error)| println!("FAILED {}: its export is invalid: {error}", original.display()))
        .count())
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output =
        command.output().map_err(|error| format!("can't run {program}, which the validator needs: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
