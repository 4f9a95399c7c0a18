#!/bin/sh
# usage: release.sh VERSION GO-BUILD-COMMAND...
# Writes one archive per platform, and their checksums, to release/.
set -eu
version=$1
shift

rm -rf release
for os in linux darwin windows; do
  for arch in amd64 arm64; do
    name=turnkeep-$version-$os-$arch
    mkdir -p "release/$name"
    GOOS=$os GOARCH=$arch "$@" -o "release/$name/" ./web/cmd/turnkeep
    cp LICENSE dist/LICENSE-* docs/proxy.md "release/$name"
    (
      cd release
      if [ $os = windows ]; then zip -qr "$name.zip" "$name"; else tar -czf "$name.tar.gz" "$name"; fi
      rm -r "$name"
    )
  done
done
cd release
shasum -a 256 turnkeep-* | tee SHA256SUMS
