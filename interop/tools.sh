# Installs the official tools, and names them in the environment. `run` and the example `exchange` source it.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}

# from_debian PACKAGE...
from_debian() {
  if [[ $EUID != 0 ]]; then
    echo "error: first run: sudo apt-get install $*" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

# Generated code needs the protoc of its runtime's version, so both are Debian's.
need_java_and_cpp() {
  export PROTOBUF_JAR=${PROTOBUF_JAR:-/usr/share/java/protobuf.jar} JAVA_PROTOC=${JAVA_PROTOC:-/usr/bin/protoc}
  if [[ ! -e $PROTOBUF_JAR || ! -x $JAVA_PROTOC ]] || ! command -v javac >/dev/null || ! command -v g++ >/dev/null; then
    from_debian libprotobuf-java protobuf-compiler default-jdk-headless g++
  fi
}

need_triwire() {
  if [[ -z ${TRIWIRE:-} ]]; then
    cargo build --quiet --locked --manifest-path "$root/Cargo.toml" --package triwire-cli
    export TRIWIRE=$CARGO_TARGET_DIR/debug/triwire
  fi
}
