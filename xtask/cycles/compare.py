# Draws the scenes of `scenes.py` with Cycles and with Maquette, for `cargo xtask cycles`.
#
# Arguments: the editor, the folder for the scenes and Cycles' values, and the folder for the pictures.
import json
import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np

import scenes

# Only the sky's light is noisy, and each value is the mean of at least sixteen pixels.
SAMPLES_UNDER_SKY, SAMPLES_UNDER_LIGHT = 256, 8


def read_pixels(path):
    """The numbers in an image file as they are, in rows from the top."""
    image = bpy.data.images.load(str(path))
    return np.array(image.pixels).reshape(image.size[1], image.size[0], 4)[::-1, :, :3]


def write_png(path, pixels):
    height, width, _ = pixels.shape
    image = bpy.data.images.new("pair", width, height)
    image.pixels = np.dstack([pixels, np.ones((height, width))])[::-1].ravel()
    image.file_format = "PNG"
    image.save(filepath=str(path))


def add_sky(sky, folder):
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    color = world.node_tree.nodes["Background"].inputs["Color"]
    if isinstance(sky, str):
        texture = world.node_tree.nodes.new("ShaderNodeTexEnvironment")
        texture.image = bpy.data.images.load(str(folder / sky))
        world.node_tree.links.new(texture.outputs["Color"], color)
    else:
        color.default_value = [sky, sky, sky, 1]


def absorb_as_gltf_does(material):
    """The importer has light die at the rate `1 - colour` for each distance, where glTF says `-ln(colour)`."""
    for node in material.node_tree.nodes:
        if node.type == "VOLUME_ABSORPTION":
            color, density = node.inputs["Color"], node.inputs["Density"]
            rates = -np.log(color.default_value[:3])
            fastest = max(rates.max(), 1)
            color.default_value = [*(1 - rates / fastest), 1]
            density.default_value *= fastest


def draw_with_cycles(scene, folder, path):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # This mode takes a lux for a watt on a square metre, and a candela for a watt in a steradian. A pixel is then in
    # candela on a square metre, as ours is at exposure 0.
    bpy.ops.import_scene.gltf(filepath=str(folder / f"{scene.name}.gltf"), export_import_convert_lighting_mode="COMPAT")
    # Maquette has no light that bounces from one thing to another. Glass must still meet its own far side.
    for thing in bpy.context.scene.objects:
        if thing.type == "MESH":
            thing.visible_diffuse = thing.visible_shadow = False
            thing.visible_glossy = "glass" in thing.name
    for material in bpy.data.materials:
        absorb_as_gltf_does(material)
    if one_bounce := bpy.data.materials.get(scenes.ONE_BOUNCE):
        one_bounce.node_tree.nodes["Principled BSDF"].distribution = "GGX"
    # glTF's lights have no size.
    for light in bpy.data.lights:
        setattr(light, "angle" if light.type == "SUN" else "shadow_soft_size", 0)
    add_sky(scene.sky, folder)

    # Blender's up is +Z, and glTF's +Z is its -Y.
    bpy.ops.object.camera_add(location=[0, -10, 0], rotation=[np.pi / 2, 0, 0])
    camera = bpy.context.scene.camera = bpy.context.object
    camera.data.type, camera.data.ortho_scale = "ORTHO", scenes.COLUMNS

    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.engine = "CYCLES"
    render.resolution_x, render.resolution_y = scenes.SIZE
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(path)
    cycles.samples = SAMPLES_UNDER_SKY if scene.sky else SAMPLES_UNDER_LIGHT
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    # Each pixel is the light at its centre.
    cycles.filter_width = 0.01
    bpy.ops.render.render(write_still=True)
    return read_pixels(path)


def draw_with_maquette(editor, scene, folder, path):
    ops = [*scene.script(), {"op": "screenshot", "path": str(path)}]
    state = {**os.environ, "MAQUETTE_STATE_DIR": str(path.parent / ".state")}
    subprocess.run([editor, "script"], input="\n".join(map(json.dumps, ops)), text=True, cwd=folder, env=state, check=True)
    return read_pixels(path)


def srgb_from_linear(light):
    light = np.clip(light, 0, 1)
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def write_values(scene, light, path):
    """One JSON object a line: the ops that show the scene, and then the mean light in each box."""
    lines = scene.script()
    for material, place, box in scene.probes:
        left, top, width, height = box
        mean = light[top : top + height, left : left + width].mean((0, 1))
        lines.append({"material": material, "place": place, "box": box, "light": mean.round(4).tolist()})
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def main(editor, folder, pictures):
    for scene in scenes.write_all(folder):
        theirs = draw_with_cycles(scene, folder, pictures / f"{scene.name}.cycles.exr")
        write_values(scene, theirs, folder / f"{scene.name}.jsonl")
        ours = draw_with_maquette(editor, scene, folder, pictures / f"{scene.name}.maquette.png")
        write_png(pictures / f"{scene.name}.png", np.hstack([srgb_from_linear(theirs), ours]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
