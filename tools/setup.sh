#!/usr/bin/env bash
# Create a virtual environment with Winded installed editable, and see to bpy's system libraries.
#
#   tools/setup.sh VENV [BPY]      BPY is a Blender version, such as 4.5 or 5.2
set -euo pipefail
cd "$(dirname "$0")/.."
venv=$1 bpy=${2:-}

case $bpy in
    "") wanted=(3.11 3.13) ;;
    4.* | 5.0) wanted=(3.11) ;;
    *) wanted=(3.13) ;;
esac

find_python() {
    local version candidate
    for version in "${wanted[@]}"; do
        for candidate in ${PYTHON:-} "python$version" python3 "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python; do
            if "$candidate" -c "import ensurepip, sys; sys.exit(not sys.version.startswith('$version.'))" 2>/dev/null; then
                echo "$candidate"
                return
            fi
        done
    done
    return 1
}

install_system_libraries() {
    local packages=(libx11-6 libxext6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libice6 libgl1 libxxf86vm1 libgomp1)
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    if ! command -v apt-get >/dev/null; then
        echo "bpy does not load. Install your system's equivalents of: ${packages[*]}" >&2
        return 1
    fi
    echo "Installing the system libraries that bpy needs: ${packages[*]}" >&2
    ${as_root[@]+"${as_root[@]}"} apt-get update -qq
    ${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
}

if [[ ! -x $venv/bin/python ]]; then
    if python=$(find_python); then
        "$python" -m venv "$venv"
    elif command -v uv >/dev/null; then
        uv venv --seed --python "${wanted[0]}" "$venv"
    else
        echo "bpy needs Python ${wanted[*]}, with its venv module. Install one, or name it in PYTHON." >&2
        exit 1
    fi
fi

# With no version asked for, take the long-term release that this Python runs.
[[ $bpy ]] || bpy=$("$venv/bin/python" -c "import sys; print('4.5' if sys.version_info < (3, 12) else '5.2')")
echo "Installing Winded and bpy $bpy into $venv (about 400 MB the first time)" >&2
"$venv/bin/python" -m pip install -qq --editable . "bpy==$bpy.*"

loads() { "$venv/bin/python" -c "import bpy, os; os._exit(0)"; }
loads 2>/dev/null || { install_system_libraries && loads; }
