# Plays the level for a few seconds, and prints what became of it for `cargo xtask clients` to check.
extends SceneTree

const STEPS = 200


func _initialize():
	var level = load("res://level.glb").instantiate()
	root.add_child(level)
	for step in STEPS:
		await physics_frame

	var meshes = level.find_children("*", "MeshInstance3D")
	print("fact meshes ", meshes.size())
	print("fact hidden ", meshes.filter(func(mesh): return not mesh.is_visible_in_tree()).size())
	print("fact lights ", level.find_children("*", "Light3D").size())
	print("fact sensors ", level.find_children("*", "Area3D").size())
	print("fact characters ", level.find_children("*", "CharacterBody3D").size())
	print("fact wheels ", level.find_children("*", "VehicleWheel3D").size())
	for node in level.find_children("*"):
		var extras = node.get_meta("extras", {})
		if extras.has("spokes"):
			print("fact spokes ", extras["spokes"])
		if extras.get("components", {}).has("game::Health"):
			print("fact hp ", extras["components"]["game::Health"]["hp"])
	for body in level.find_children("Falling *", "RigidBody3D"):
		var name = body.name.trim_prefix("Falling ")
		print("fact ", name, ".height ", body.global_position.y)
		print("fact ", name, ".speed ", body.linear_velocity.length())
		print("fact ", name, ".spin ", body.angular_velocity.length())
		print("fact ", name, ".mass ", body.mass)
	quit()
