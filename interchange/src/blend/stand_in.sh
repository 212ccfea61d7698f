#!/bin/sh
# Stands in for Blender in the tests. What it does depends on the first line of the file that it is to convert.
set -eu
printf '%s\n' "$1 $2 $3 $#" >>"$MAQUETTE_BLEND_IN.runs"
case $(head -n 1 "$MAQUETTE_BLEND_IN") in
*hang*)
    echo $$ >"$MAQUETTE_BLEND_IN.pid"
    exec sleep 600
    ;;
*fail*)
    echo "Error: written by a newer Blender"
    echo "Error: script failed, expr: ..."
    exit 1
    ;;
esac
tail -n +2 "$MAQUETTE_BLEND_IN" >"$MAQUETTE_BLEND_OUT/model.glb"
echo '["//wood.png"]' >"$MAQUETTE_BLEND_OUT/files.json"
