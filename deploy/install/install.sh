#!/bin/sh
# Installs the client of deflake @VERSION@ into DEFLAKE_INSTALL_DIR, or ~/.local/bin. It needs no root.
# All is in a function, so that a download that is cut off does nothing.
install_deflake() {
  set -eu
  server='@SERVER@'
  clients='@CLIENTS@'
  fail() { echo "deflake: $1" >&2 && exit 1; }
  checksum() { { sha256sum || shasum -a 256; } <"$1" 2>/dev/null | cut -c1-64; }

  ending=
  case $(uname -s)-$(uname -m) in
    Linux-x86_64) system=linux-x86_64 ;;
    Linux-aarch64 | Linux-arm64) system=linux-arm64 ;;
    Darwin-*) system=macos-$(uname -m) ;;
    MINGW* | MSYS* | CYGWIN*) system=windows-x86_64 ending=.exe ;;
    *) fail "there is no client for $(uname -sm). Build it from source, with -DDEFLAKE_SERVER=OFF" ;;
  esac
  entry=$(echo "$clients" | grep "^$system ") ||
    fail "$server has no client for $system. Its operator can add them: \`make release\` builds them, and --clients-dir names their folder"
  sum=${entry##* } name=${entry#* } && name=${name% *}

  folder=${DEFLAKE_INSTALL_DIR:-$HOME/.local/bin}
  mkdir -p "$folder"
  folder=$(cd "$folder" && pwd)
  file=$folder/deflake$ending
  if [ -x "$file" ] && [ "$(checksum "$file")" = "$sum" ]; then
    echo "deflake @VERSION@ is already in $file"
  else
    part=$(mktemp "$folder/.deflake.XXXXXX")
    trap 'rm -f "$part"' EXIT
    if command -v curl >/dev/null; then
      curl -fsS --retry 2 -o "$part" "$server/clients/$name"
    else
      wget -q -O "$part" "$server/clients/$name"
    fi || fail "cannot download $server/clients/$name"
    [ "$(checksum "$part")" = "$sum" ] || fail "the download has another checksum than $sum, so nothing is installed"
    chmod 755 "$part"
    mv -f "$part" "$file"
    echo "deflake @VERSION@ is now in $file"
  fi
  case :$PATH: in
    *":$folder:"*) ;;
    *) echo "That folder is not on the PATH. Add it: export PATH=\"$folder:\$PATH\"" ;;
  esac
}
install_deflake
