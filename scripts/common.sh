# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# shellcheck disable=SC2034 # The scripts use it.
build_packages=(gcc g++ libc6-dev make cmake pkg-config
  libuv1-dev libenet-dev libjansson-dev libprotobuf-c-dev protobuf-c-compiler libsodium-dev
  libwebsockets-dev libwebsockets-evlib-uv libssl-dev libsqlite3-dev libhiredis-dev liblua5.4-dev
  libdraco-dev libmeshoptimizer-dev)

# need PACKAGE...: installs the Debian packages that are missing. Only then does it use sudo.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. The build needs the equivalents of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Some packages are missing, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  quietly "${as_root[@]}" apt-get update
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
}

# Installs the libraries that plaza-bench compares Plaza with. Debian has no Jolt; conda-forge has.
need_peers() {
  need g++ libbullet-dev
  if [[ -d build/jolt ]]; then
    return
  elif command -v micromamba >/dev/null; then
    echo "Installing Jolt into build/jolt"
    quietly micromamba create --yes --prefix "$PWD/build/jolt" --override-channels --channel conda-forge jolt-physics=5.5
  else
    echo "There is no micromamba to install Jolt with, so Jolt is left out." >&2
  fi
}

# Installs the packages of package.json, and Node.js if there is none.
need_node_modules() {
  command -v npm >/dev/null || need nodejs npm
  if [[ ! -d node_modules || package.json -nt node_modules ]]; then
    echo "Installing the packages of package.json"
    quietly npm install --no-package-lock --no-audit --no-fund
    touch node_modules
  fi
}

# unpack FOLDER ARCHITECTURE PACKAGE...: puts the files of Debian packages there, without installing them.
unpack() {
  local root package
  mkdir -p "$1/apt/lists/partial"
  root=$(realpath "$1")
  local apt=(apt-get -o APT::Architecture="$2" -o APT::Architectures="$2" -o Dir::State::Lists="$root/apt/lists"
    -o Dir::State::status=/dev/null -o Dir::Cache="$root/apt")
  quietly "${apt[@]}" update
  (cd "$root/apt" && quietly "${apt[@]}" download "${@:3}")
  for package in "$root"/apt/*.deb; do dpkg-deb --extract "$package" "$root"; done
}

# unpack_sources FOLDER PACKAGE...: puts each source package of this Debian release in a folder of its name there, with
# Debian's patches. The machine's own lists are left alone. It needs dpkg-dev.
unpack_sources() {
  local root package
  mkdir -p "$1/apt/lists/partial"
  root=$(realpath "$1")
  # shellcheck disable=SC2016 # These are apt's own variables.
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Component: main' |
    grep -E " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)(-security|-updates)? " | sort -u >"$root/apt/sources.list"
  local apt=(apt-get -o Dir::Etc::SourceList="$root/apt/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$root/apt/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$root/apt")
  quietly "${apt[@]}" update
  for package in "${@:2}"; do
    rm -rf "${root:?}/$package" "$root/apt/$package"_*
    (cd "$root/apt" && quietly "${apt[@]}" source --download-only "$package")
    quietly dpkg-source --no-copy --extract "$root/apt/$package"_*.dsc "$root/$package"
  done
  rm -r "$root/apt"
}

# Puts a redis-server on the path. Debian's package of that name would start one for the whole machine, and holds
# only a link to a program of redis-tools.
need_redis() {
  command -v redis-server >/dev/null && return
  need redis-tools
  mkdir -p build/redis
  ln -sf "$(command -v redis-check-rdb)" build/redis/redis-server
  export PATH=$PWD/build/redis:$PATH
}

# Puts an nginx on the path. Installing Debian's package would start one for the whole machine.
need_nginx() {
  command -v nginx >/dev/null && return
  need libpcre2-8-0 zlib1g
  if [[ ! -x build/nginx/usr/sbin/nginx ]] && command -v dpkg >/dev/null; then
    echo "Unpacking nginx into build/nginx"
    unpack build/nginx "$(dpkg --print-architecture)" nginx
  fi
  export PATH=$PWD/build/nginx/usr/sbin:$PATH
}

# free_port: prints a port of loopback that nothing listens on, from below the range that the kernel hands out.
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)) && grep -qsi ":$(printf %04X "$port") " /proc/net/{tcp,udp}{,6}; do :; done
  echo "$port"
}

# start_redis FOLDER: starts one that syncs every write, and sets $redis to its process and $redis_port.
start_redis() {
  redis_port=$(free_port)
  redis-server --bind 127.0.0.1 --port "$redis_port" --dir "$1" --appendonly yes --appendfsync always --save '' >"$1/redis.log" &
  redis=$!
  await_address "$redis" "$1/redis.log" 'Ready to accept' >/dev/null
}

# stop PID...: ends processes that the script has started, one after another. Accepts "".
stop() {
  local process
  for process in "$@"; do
    [[ -n $process ]] || continue
    kill "$process" 2>/dev/null || true
    wait "$process" 2>/dev/null || true
  done
}

# await_address PID LOG WORDS: prints the address that follows these words, once a server has logged them.
await_address() {
  local line
  until line=$(grep -s -o -m 1 "$3 .*" "$2"); do
    if ! kill -0 "$1" 2>/dev/null; then
      cat "$2" >&2
      exit 1
    fi
    sleep 0.1
  done
  echo "${line##* }"
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  if ! output=$("$@" 2>&1); then
    printf '%s\nThis failed: %s\n' "$output" "$*" >&2
    exit 1
  fi
}

# check_layouts PRESET COMPILER: fails unless that compiler lays the public structs out as scripts/test-abi has them.
check_layouts() {
  { printf '#include "%s"\n' build/"$1"/include/plaza/*.h && sed -E -f tests/abi/assert.sed tests/abi/promises.txt; } |
    "$2" -fsyntax-only -I"build/$1/include" -x c -
}

# build PRESET [CMAKE_OPTION]...
build() {
  echo "Building build/$1"
  quietly cmake --preset "$@"
  quietly cmake --build --preset "$1" --parallel "$(nproc)"
}
