#!/usr/bin/env bash
# Gradescope runs this once, to make the image that marks each submission.
set -eu
cd "${AUTOGRADER:-/autograder}"
sh source/handout/tools/install-packages.sh
cmake -S source/handout -B build -DLESSONS_BACKEND=sim
cmake --build build --target grade
