#!/bin/sh
# Makes the compact network beside this file. Needs the `train` extra and 9 GB of scratch space.
set -eu
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
trays="$scratch/simulated-almonds-fx17"
beltsort simulate "$trays" --seed 2000 --trays good=1800,patch=900,stale=900
beltsort train "$trays" --accept good --method inception-resnet --size compact --no-report \
    --out "$(dirname "$0")/fx17-inception-resnet"
