#!/bin/sh
# Makes the two demo models beside this file. Needs the `train` extra and 2 GB of scratch space.
set -eu
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
for camera in fx17 n17e; do
    trays="$scratch/simulated-almonds-$camera"
    beltsort simulate "$trays" --camera "$camera" --seed 1000 --trays good=300,patch=80,stale=80
    beltsort train "$trays" --accept good --no-report --out "$(dirname "$0")/$camera"
    rm -r "$trays"
done
