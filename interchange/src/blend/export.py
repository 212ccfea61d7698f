# Run by Blender, to write a .blend file as glTF. The paths come in the environment, so no name is ever part of this code.
import json
import os

import bpy

folder = os.environ["MAQUETTE_BLEND_OUT"]
bpy.ops.wm.open_mainfile(filepath=os.environ["MAQUETTE_BLEND_IN"], load_ui=False, use_scripts=False)

# The images and libraries that the file names. Those that count from its own folder start with two slashes.
with open(os.path.join(folder, "files.json"), "w", encoding="utf-8") as listing:
    json.dump(bpy.utils.blend_paths(absolute=False, packed=False, local=True) + [
        bpy.path.relpath(bpy.path.abspath(image.filepath, library=image.library))
        for image in bpy.data.images
        if image.library and image.filepath and not image.packed_file
    ], listing)

options = {
    "filepath": os.path.join(folder, "model.glb"),
    "export_format": "GLB",
    "use_active_scene": True,
    "use_renderable": True,
    "export_apply": True,
    "export_extras": True,
    "export_cameras": True,
    "export_lights": True,
    # Lights as bright as they look in Blender. In physical units they are 683 times that.
    "export_import_convert_lighting_mode": "COMPAT",
}
# An older Blender lacks some of them.
known = bpy.ops.export_scene.gltf.get_rna_type().properties.keys()
bpy.ops.export_scene.gltf(**{name: value for name, value in options.items() if name in known})
