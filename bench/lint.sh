#!/bin/sh
# Runs ruff and mypy on the quality benchmark's Python files, in the environment of python/run.sh.
set -eu
cd "$(dirname "$0")"
. ../python/activate.sh

ruff check .
ruff format --check .
mypy
