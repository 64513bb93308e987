#!/usr/bin/env bash
# Puts Windows Python, PowerShell and uv into the folder $1, for `make test-platforms`.
# Needs micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
tools=$1

micromamba create --quiet --yes --prefix "$tools/linux" -c conda-forge powershell uv
micromamba create --quiet --yes --prefix "$tools/windows" -c conda-forge --platform win-64 python=3.12
"$tools/linux/bin/uv" pip install --quiet --system-certs --only-binary :all: \
    --python-platform windows --python-version 3.12 \
    --target "$tools/windows/Lib/site-packages" -r pyproject.toml

# Wine 8 lacks what `platform` asks WMI for, and the random numbers that Rust's libraries use.
rm "$tools/windows/DLLs/_wmi.pyd"
printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$tools/random.def"
x86_64-w64-mingw32-ld --shared -e 0 -o "$tools/windows/bcryptprimitives.dll" "$tools/random.def"
