#!/usr/bin/env bash
# Unpacks the indexed Info manuals that the phrase ranker learns from into a folder. Needs Debian 12's apt; installs nothing.
set -euo pipefail

packages=(
  asymptote-doc auctex automake binutils-doc coreutils diffutils findutils gettext gnugo grep groff guile-3.0-doc
  ledger libfftw3-doc libgcrypt20-doc libtool-doc mailutils-doc mit-scheme-doc pspp recutils sbcl-doc screen sed units wget
)

mkdir -p "${1:?Name the folder to fill}"
cd "$1"
apt-get download "${packages[@]}"
for archive in *.deb; do
  dpkg-deb --fsys-tarfile "$archive" | tar --extract --wildcards --transform 's|.*/||' './usr/share/info/*.gz'
  rm "$archive"
done
