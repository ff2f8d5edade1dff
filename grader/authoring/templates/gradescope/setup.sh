#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

install() {
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y "$@"
}

command -v python3 >/dev/null || install python3
# Without it, grading still works: hosts then run as another user.
/sbin/ldconfig -p | grep -q libseccomp.so || install libseccomp2 || true

if [ -s "$here/debian-packages.txt" ] && ! command -v javac >/dev/null; then
  install $(cat "$here/debian-packages.txt")
fi

# Plygrade and its libraries are in lib/. These are what could not be put there.
if [ -s "$here/requirements.txt" ]; then
  python3 -m pip --version >/dev/null 2>&1 || install python3-pip
  PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --quiet -r "$here/requirements.txt"
fi
python3 -m compileall -q "$here/lib" || true
