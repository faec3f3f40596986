#!/bin/sh
# usage: install-packages.sh [PACKAGE...]
# As root on Debian or Ubuntu, installs what the course, its tests and its grader need, and any others given.
set -eu
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends --no-upgrade \
  g++ cmake make libgtest-dev gdb git ca-certificates "$@"
