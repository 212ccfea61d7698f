// Loads a level in three.js, and prints what it finds for `cargo xtask clients` to check.
import { readFileSync } from "node:fs";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node can't decode images.
const loader = new GLTFLoader().register(() => ({ name: "no_images", loadTexture: async () => new Texture() }));
const level = await loader.parseAsync(new Uint8Array(readFileSync(process.argv[2])).buffer, "");
const things = [];
level.scene.traverse((thing) => things.push(thing));
// A node whose mesh has several materials is a group of meshes. Only nodes have Maquette's record.
const nodeOf = (mesh) => ("maquette" in mesh.userData && "entity" in mesh.userData.maquette ? mesh : mesh.parent);
console.log("fact meshes", new Set(things.filter((thing) => thing.isMesh).map(nodeOf)).size);
console.log("fact lights", things.filter((thing) => thing.isLight).length);
for (const thing of things.filter((thing) => "spokes" in thing.userData)) {
  console.log("fact spokes", thing.userData.spokes);
}
