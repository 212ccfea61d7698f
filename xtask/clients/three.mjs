// Loads a level in three.js, and prints what it finds for `cargo xtask clients` to check.
import { readFileSync } from "node:fs";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Node can't decode images.
const loader = new GLTFLoader().register(() => ({ name: "no_images", loadTexture: async () => new Texture() }));
const level = await loader.parseAsync(new Uint8Array(readFileSync(process.argv[2])).buffer, "");
const things = [];
level.scene.traverse((thing) => things.push(thing));
console.log("fact meshes", things.filter((thing) => thing.isMesh).length);
console.log("fact lights", things.filter((thing) => thing.isLight).length);
for (const thing of things.filter((thing) => "spokes" in thing.userData)) {
  console.log("fact spokes", thing.userData.spokes);
}
