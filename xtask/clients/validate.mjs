// Runs the Khronos validator on some files, and counts their errors for `cargo xtask clients` to check.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import validator from "gltf-validator";

let errors = 0;
for (const path of process.argv.slice(2)) {
  const read = (file) => new Uint8Array(readFileSync(file));
  const externalResourceFunction = async (uri) => read(join(dirname(path), decodeURIComponent(uri)));
  const report = await validator.validateBytes(read(path), { maxIssues: 0, externalResourceFunction });
  for (const issue of report.issues.messages.filter((issue) => issue.severity === 0)) {
    console.error(`${path} ${issue.pointer}: ${issue.message}`);
    errors += 1;
  }
}
console.log("fact errors", errors);
