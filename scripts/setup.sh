# shellcheck shell=bash
# Shared by the scripts: creates environments and builds what is stale. Progress goes to stderr.

OPCERT_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

stop() {
  printf 'opcert: %s\n' "$@" >&2
  exit 2
}

# conda's compiler fails under a path with a space, so nothing is installed in the checkout.
cache_folder() {
  local folder=${OPCERT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/opcert}
  [[ $folder == /* ]] || folder=$PWD/$folder
  [[ $folder != *[[:space:]]* ]] ||
    stop "the cache folder '$folder' has a space in its path; set OPCERT_CACHE to one without"
  mkdir -p "$folder" || stop "cannot create the cache folder '$folder'; set OPCERT_CACHE to another"
  printf '%s\n' "$folder"
}

# Waits for other scripts that work on the same thing; the lock ends with the calling subshell.
lock() {
  exec 9>"$1" || stop "cannot write '$1'"
  if command -v flock >/dev/null; then flock 9; fi
}

package_manager() {
  local candidate
  for candidate in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    if [[ -n $candidate ]] && command -v "$candidate"; then return; fi
  done
  stop "the dependencies come from conda-forge, but micromamba, mamba and conda are all missing." \
    "Install one: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" \
    "Or install the packages in environment.yml another way and build with plain CMake."
}

# environment NAME FILE: prints the prefix of the environment that FILE describes, creating it if needed.
environment() (
  local cache digest prefix manager
  cache=$(cache_folder) || exit
  digest=$(grep -v '^ *#' "$2" | sha256sum)
  prefix=$cache/$1-${digest:0:12}
  lock "$prefix.lock"
  if [[ ! -e $prefix/.complete ]]; then
    manager=$(package_manager) || exit
    echo "opcert: installing the packages of ${2#"$OPCERT_ROOT"/} into $prefix (once)" >&2
    rm -rf "$prefix"
    CONDA_CHANNELS=conda-forge CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
      "$manager" env create --quiet --prefix "$prefix" --file "$2" </dev/null >&2 || stop "$manager could not create the environment; its output is above"
    touch "$prefix/.complete"
  fi
  printf '%s\n' "$prefix"
)

# Call in a subshell: ports must see the caller's environment, not this one.
enter_environment() {
  OPCERT_PREFIX=$(environment build "$OPCERT_ROOT/environment.yml") || exit
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LD_LIBRARY_PATH PYTHONPATH PYTHONHOME
  export PATH=$OPCERT_PREFIX/bin:$PATH CMAKE_PREFIX_PATH=$OPCERT_PREFIX
  export CC=$OPCERT_PREFIX/bin/x86_64-conda-linux-gnu-gcc CXX=$OPCERT_PREFIX/bin/x86_64-conda-linux-gnu-g++
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=${CCACHE_DIR:-${OPCERT_PREFIX%/*}/ccache} CCACHE_BASEDIR=$OPCERT_ROOT CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
}

# Ninja prints a long line for each step. A terminal gets one line that counts, and a log gets one for each tenth.
show_build() {
  local line tenth shown=-1 is_counting=''
  while IFS= read -r line; do
    if [[ $line == *'no work to do'* || $line == *'Re-checking globbed'* || $line == *'runtime path from'* ]]; then
      continue
    elif [[ ! $line =~ ^\[([0-9]+)/([0-9]+)\] ]]; then
      printf '%s%s\n' "$is_counting" "$line"
      is_counting=''
    elif [[ -t 1 ]]; then
      printf '\ropcert: building, step %d of %d ' "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
      is_counting=$'\n'
    elif tenth=$((10 * BASH_REMATCH[1] / BASH_REMATCH[2])) && ((shown < 0 || (tenth != shown && BASH_REMATCH[2] >= 50))); then
      printf 'opcert: building, step %d of %d\n' "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
      shown=$tenth
    fi
  done
  printf '%s' "$is_counting"
}

# build PRESET FOLDER TARGET...: inside enter_environment. Silent when nothing is stale.
build() (
  local preset=$1 folder=$OPCERT_ROOT/$2 configured_for="$OPCERT_ROOT $OPCERT_PREFIX $CXX"
  shift 2
  mkdir -p "$folder" || stop "cannot create '$folder'"
  lock "$folder/.lock"
  if [[ $(cat "$folder/.configured-for" 2>/dev/null) != "$configured_for" ]]; then
    echo "opcert: configuring $folder" >&2
    cmake -S "$OPCERT_ROOT" --preset "$preset" --fresh -DCMAKE_MESSAGE_LOG_LEVEL=WARNING >&2 ||
      stop "CMake failed; its output is above"
    printf '%s\n' "$configured_for" >"$folder/.configured-for"
  fi
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" 2>&1 |
    show_build >&2
  [[ ${PIPESTATUS[0]} == 0 ]] || stop "the build failed; its output is above"
)
