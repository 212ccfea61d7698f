<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-maquette-scene">
    <comment>Maquette scene</comment>
    <sub-class-of type="text/plain"/>
    <icon name="maquette"/>
    <glob pattern="*.scene.ron"/>
  </mime-type>
</mime-info>
