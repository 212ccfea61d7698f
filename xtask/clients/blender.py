# Loads a level in Blender, and prints what it finds for `cargo xtask clients` to check.
import sys

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=sys.argv[1])
things = list(bpy.context.scene.objects)
print("fact meshes", sum(thing.type == "MESH" for thing in things))
print("fact lights", sum(thing.type == "LIGHT" for thing in things))
for thing in things:
    if "spokes" in thing:
        print("fact spokes", thing["spokes"])
