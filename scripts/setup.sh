# Sourced by scripts/run and scripts/test. Defines $root and $bin, and the steps that they share.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
bin=$root/.venv/bin
case $(uname -s) in MINGW* | MSYS*) bin=$root/.venv/Scripts ;; esac

# Makes .venv, and installs into it only when the pins or the extras have changed.
python_packages() {
  local extras=$1 stamp=$root/.venv/installed$1 wanted python
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" <(echo "$root") | cksum)
  [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && return
  if ! "$bin/python" -m pip --version >/dev/null 2>&1; then
    for python in python3 python3.15 python3.14 python3.13 python3.12 python3.11 python ""; do
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    [ -n "$python" ] || { echo "Kanban Desktop needs Python 3.11 or later." >&2; exit 1; }
    "$python" -c 'import ensurepip' 2>/dev/null || debian_packages "$python-venv" || exit 1
    "$python" -m venv --clear "$root/.venv"
  fi
  echo "Installing Python packages into .venv ..." >&2
  (cd "$root" && "$bin/python" -m pip install --quiet --disable-pip-version-check -c constraints.txt -e ".$extras")
  echo "$wanted" >"$stamp"
}

# As root, installs what is missing. Otherwise offers the one command, and fails if it is not run.
debian_packages() {
  local name answer missing=()
  for name in "$@"; do
    dpkg-query -W -f '${Status}' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  local command="apt-get update -qq && apt-get install -y -qq --no-install-recommends ${missing[*]}"
  if [ "$(id -u)" = 0 ]; then
    DEBIAN_FRONTEND=noninteractive sh -c "$command" >/dev/null
    return
  fi
  printf 'Some system packages are missing. This installs them:\n\n  sudo sh -c "%s"\n\n' "$command" >&2
  [ -t 0 ] && read -r -p "Run it now? [y/N] " answer && [ "$answer" = y ] && sudo sh -c "$command"
}

qt_libraries() {
  [ "$(uname -s)" = Linux ] || return 0
  local pair known libraries=() packages=()
  known=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 0
  for pair in libEGL.so.1:libegl1 libGL.so.1:libgl1 libglib-2.0.so.0:libglib2.0-0 libdbus-1.so.3:libdbus-1-3 \
    libfontconfig.so.1:libfontconfig1 libxkbcommon.so.0:libxkbcommon0 libxkbcommon-x11.so.0:libxkbcommon-x11-0 \
    libxcb-cursor.so.0:libxcb-cursor0 libxcb-icccm.so.4:libxcb-icccm4 libxcb-keysyms.so.1:libxcb-keysyms1 \
    libxcb-shape.so.0:libxcb-shape0 libwayland-cursor.so.0:libwayland-cursor0; do
    [[ $known == *"${pair%:*} "* ]] || { libraries+=("${pair%:*}"); packages+=("${pair#*:}"); }
  done
  [ ${#libraries[@]} -gt 0 ] || return 0
  command -v apt-get >/dev/null && debian_packages "${packages[@]}" && return
  echo "Qt may not start without: ${libraries[*]}" >&2
}

# Runs a command with no network but loopback, where the system lets a user make such a namespace.
loopback_only() {
  if unshare --map-root-user --net ip link set lo up 2>/dev/null; then
    unshare --map-root-user --net sh -c 'ip link set lo up && exec "$@"' - "$@"
  else
    "$@"
  fi
}
