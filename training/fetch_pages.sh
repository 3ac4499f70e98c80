#!/usr/bin/env bash
# Unpacks the HTML manuals that typed-searches.txt names into a folder. Needs Debian 12's apt; installs nothing.
set -euo pipefail

mkdir -p "${1:?Name the folder to fill}"
cd "$1"
apt-get download python3.11-doc postgresql-doc-15
for archive in *.deb; do
  dpkg-deb --extract "$archive" unpacked
done
mv unpacked/usr/share/doc/python3.11/html python
mv unpacked/usr/share/doc/postgresql-doc-15/html postgresql
rm -r unpacked ./*.deb
