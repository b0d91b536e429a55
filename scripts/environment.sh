# Sourced by the other scripts. `use_environment NAME PIP-ARGUMENTS...` puts the virtual environment
# NAME on the PATH, and installs into it when it is new or pyproject.toml has changed.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

use_environment() {
    local folder=$root/$1
    shift
    if ! cmp -s "$root/pyproject.toml" "$folder/installed.toml"; then
        echo "Setting up $folder" >&2
        "${PYTHON:-python$(<"$root/.python-version")}" -m venv --clear "$folder"
        "$folder/bin/python" -m pip install --quiet "$@" >&2
        cp "$root/pyproject.toml" "$folder/installed.toml"
    fi
    export PATH=$folder/bin:$PATH
}

use_development_environment() {
    use_environment .venv-dev --no-compile --editable "${root}[dev]"  # most of it is never imported
    unset PYTHONDONTWRITEBYTECODE  # or each process of the tests would compile the rest again
    export PATH=$PATH:$root/.peers/bin:$root/.peers/node_modules/.bin  # see install-peers
}
