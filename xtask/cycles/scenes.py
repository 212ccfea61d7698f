# The small scenes that both renderers draw, and the boxes of pixels in which their light is measured.
#
# The view is orthographic, along -Z, of 4 by 3 metres. Each square metre has room for a ball.
import json
import math

import numpy as np

COLUMNS, ROWS, PIXELS_PER_METRE = 4, 3, 64
SIZE = [COLUMNS * PIXELS_PER_METRE, ROWS * PIXELS_PER_METRE]
RADIUS = 0.47


def material(color, metallic, roughness, **extensions):
    core = {"baseColorFactor": [*color, 1], "metallicFactor": metallic, "roughnessFactor": roughness}
    named = {f"KHR_materials_{name}": fields for name, fields in extensions.items()}
    return {"pbrMetallicRoughness": core, "extensions": named}


CLAY, SLATE, GOLD, WHITE = [0.6, 0.3, 0.15], [0.04, 0.06, 0.1], [0.95, 0.7, 0.3], [1, 1, 1]
MATT = material([0.7, 0.7, 0.7], 0, 1, specular={"specularFactor": 0})
OLDER = {"diffuseFactor": [*CLAY, 1], "specularFactor": [0.1, 0.2, 0.3], "glossinessFactor": 0.6}
OPAQUE = {
    "rough dielectric": material(CLAY, 0, 0.8),
    "smooth dielectric": material(CLAY, 0, 0.3),
    "rough metal": material(GOLD, 1, 0.7),
    "smooth metal": material(GOLD, 1, 0.3),
    "matt": MATT,
    "ior": material(SLATE, 0, 0.3, ior={"ior": 2.4}),
    "specular": material(SLATE, 0, 0.3, specular={"specularFactor": 0.4}),
    "specular colour": material(SLATE, 0, 0.3, specular={"specularColorFactor": [1, 0.5, 0.1]}),
    "coat": material([0.5, 0.02, 0.02], 0, 0.8, clearcoat={"clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.3}),
    "coated metal": material(GOLD, 1, 0.4, clearcoat={"clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25}),
    "sheen": material(SLATE, 0, 0.9, sheen={"sheenColorFactor": [0.8, 0.5, 0.8], "sheenRoughnessFactor": 0.6}),
    "specular-glossiness": material(WHITE, 1, 1, pbrSpecularGlossiness=OLDER),
}
# Under a light, glTF counts one bounce between a rough surface's facets. Cycles is told to do the same for this ball.
ONE_BOUNCE = "one-bounce metal"
UNDER_LIGHT = {name: it for name, it in OPAQUE.items() if name != "matt"} | {ONE_BOUNCE: OPAQUE["rough metal"]}


def glass(color, roughness=0, share=1, **extensions):
    return material(color, 0, roughness, transmission={"transmissionFactor": share}, **extensions)


SOLID = {"thicknessFactor": 2}
GLASS = {
    "clear glass": glass(WHITE, volume=SOLID),
    "half glass": glass(WHITE, share=0.5, volume=SOLID),
    "frosted glass": glass(WHITE, roughness=0.3, volume=SOLID),
    "dense glass": glass(WHITE, volume=SOLID, ior={"ior": 2}),
    "tinted glass": glass([0.4, 0.7, 0.9], volume=SOLID),
    "absorbing glass": glass(WHITE, volume={**SOLID, "attenuationColor": [0.8, 0.5, 0.2], "attenuationDistance": 1}),
}


def write_shapes(folder):
    """Writes a ball of radius 1 and a wall behind the balls, and gives the glTF that describes them."""
    around, down = 48, 24
    ball, triangles = [], []
    for row in range(down + 1):
        ring, height = math.sin(math.pi * row / down), math.cos(math.pi * row / down)
        for turn in np.arange(around) * math.tau / around:
            ball.append([ring * math.sin(turn), height, ring * math.cos(turn)])
    for row in range(down):
        for column in range(around):
            left, right = row * around + column, row * around + (column + 1) % around
            triangles += [left, left + around, right + around] if row < down - 1 else []
            triangles += [left, right + around, right] if row > 0 else []
    wall = [[-9, -9, -1], [9, -9, -1], [0, 9, -1]]

    data, views, accessors = b"", [], []
    for array in [np.float32(ball), np.float32(wall), np.uint16(triangles)]:
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        kind = {"componentType": 5123, "type": "SCALAR"}
        if array.ndim == 2:
            kind = {"componentType": 5126, "type": "VEC3", "min": array.min(0).tolist(), "max": array.max(0).tolist()}
        accessors.append({"bufferView": len(accessors), "count": len(array), **kind})
        data += array.tobytes()
    (folder / "shapes.bin").write_bytes(data)
    return {"buffers": [{"uri": "shapes.bin", "byteLength": len(data)}], "bufferViews": views, "accessors": accessors}


def write_sky(path):
    """A blue sky over brown ground, with a warm patch and a green one that show how it is turned."""
    width, height = 64, 32
    across, down = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    above = np.clip((0.55 - down) * 10, 0, 1)[..., None]
    light = above * [0.2, 0.3, 0.6] + (1 - above) * [0.12, 0.08, 0.05]
    for place, color in [((0.65, 0.3), [4, 3, 1.5]), ((0.95, 0.5), [0.1, 1.2, 0.2])]:
        light += np.exp(-((across - place[0]) ** 2 * 4 + (down - place[1]) ** 2) * 60)[..., None] * color
    exponent = np.frexp(light.max(2))[1][..., None]
    texels = np.concatenate([light * 256 / 2.0**exponent, exponent + 128], 2).astype(np.uint8)
    path.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % (height, width) + texels.tobytes())


def box(x, y, side):
    """The pixels of a square about a point of the view: left, top, width and height."""
    middle = [(x + COLUMNS / 2) * PIXELS_PER_METRE, (ROWS / 2 - y) * PIXELS_PER_METRE]
    return [round(middle[0] - side / 2), round(middle[1] - side / 2), side, side]


class Scene:
    def __init__(self, name, shapes, sky=0.0):
        self.name, self.sky, self.probes = name, sky, []
        self.gltf = {"asset": {"version": "2.0"}, "nodes": [], "meshes": [], "materials": [], **shapes}

    def add(self, name, described, primitive, **node):
        self.gltf["nodes"].append({"name": name, "mesh": len(self.gltf["meshes"]), **node})
        self.gltf["meshes"].append({"primitives": [{**primitive, "material": len(self.gltf["materials"])}]})
        self.gltf["materials"].append({"name": name, **described})

    def balls(self, materials, places):
        """`places` are squares on each ball: their middles in radii, and their sides in pixels."""
        for index, (name, described) in enumerate(materials.items()):
            x, y = index % COLUMNS - (COLUMNS - 1) / 2, (ROWS - 1) / 2 - index // COLUMNS
            ball = {"attributes": {"POSITION": 0, "NORMAL": 0}, "indices": 2}
            self.add(name, described, ball, translation=[x, y, 0], scale=[RADIUS] * 3)
            for place, (right, up, side) in places.items():
                self.probes.append((name, place, box(x + right * RADIUS, y + up * RADIUS, side)))
        return self

    def wall(self, places):
        """`places` are points of the wall, in metres to the right of its middle."""
        self.add("matt", MATT, {"attributes": {"POSITION": 1}})
        self.probes += [("matt", place, box(right, 0, 4)) for place, right in places.items()]
        return self

    def light(self, light, **node):
        self.gltf["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
        self.gltf["nodes"].append({"name": "Light", "extensions": {"KHR_lights_punctual": {"light": 0}}, **node})
        return self

    def write(self, folder):
        used = {name for described in self.gltf["materials"] for name in described["extensions"]}
        self.gltf["extensionsUsed"] = ["KHR_lights_punctual", *sorted(used)]
        self.gltf["scenes"] = [{"nodes": list(range(len(self.gltf["nodes"])))}]
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in self.gltf.items()]
        (folder / f"{self.name}.gltf").write_text("{\n" + ",\n".join(lines) + "\n}\n")

    def script(self):
        """The ops that make Maquette show it. Shadows and occlusion are off, as the balls don't see each other in Cycles."""
        sky = {"sky_image": self.sky} if isinstance(self.sky, str) else dict.fromkeys(["zenith", "horizon", "ground"], [self.sky] * 3)
        return [
            {"op": "open", "path": f"{self.name}.gltf"},
            {"op": "viewport", "size": SIZE},
            {"op": "view", "icons": False, "grid": False},
            {"op": "camera", "eye": [0, 0, 10], "target": [0, 0, 0], "ortho_height": ROWS},
            {"op": "environment", "exposure": 0, "tone_mapping": "linear", "sky_intensity": 1, **sky},
            {"op": "shading", "anti_aliasing": False, "ambient_occlusion": False, "shadow_resolution": 0, "full_detail": True},
        ]


def write_all(folder):
    shapes = write_shapes(folder)
    write_sky(folder / "sky.hdr")
    # The sun stands 50 degrees to the right of the eye, so its highlight is where the normal is 25 degrees off.
    half = math.radians(25)
    sun = {"type": "directional", "intensity": 2}
    lit = {"highlight": (math.sin(half), 0, 14), "body": (0.1, 0.55, 10), "rim": (0.88, 0, 4)}
    all_round = {"middle": (0, 0, 14), "top": (0, 0.6, 10), "left": (-0.6, 0, 10), "rim": (0.88, 0, 4)}
    # A scene with no light at all would get Maquette's default sun.
    dark = {"type": "directional", "intensity": 0}
    # glTF's window on a lamp's range is not in Blender, so the range is far beyond the scene.
    point = {"type": "point", "intensity": 4, "color": [1, 0.8, 0.5], "range": 100}
    cone = {"innerConeAngle": math.radians(25), "outerConeAngle": math.radians(40)}
    spot = {"type": "spot", "intensity": 12, "range": 100, "spot": cone}
    across_cone = {"middle": 0, "inner cone": 0.8, "penumbra": 1.3, "outside": 1.8}
    scenes = [
        Scene("sun", shapes).balls(UNDER_LIGHT, lit).light(sun, rotation=[0, math.sin(half), 0, math.cos(half)]),
        Scene("lamp", shapes).balls(UNDER_LIGHT, {"whole": (0, 0, 40)}).light({**point, "intensity": 30}, translation=[1, 1, 4]),
        Scene("point", shapes).wall({"middle": 0, "near": 0.7, "far": 1.8}).light(point),
        Scene("spot", shapes).wall(across_cone).light(spot, translation=[0, 0, 1]),
        Scene("sky", shapes, 0.6).balls(OPAQUE, {place: all_round[place] for place in ["middle", "rim"]}).light(dark),
        Scene("sky_image", shapes, "sky.hdr").balls(OPAQUE, all_round).light(dark),
        Scene("glass", shapes, 0.6).balls(GLASS, {"middle": (0, 0, 14)}).light(dark),
    ]
    for scene in scenes:
        scene.write(folder)
    return scenes
