#!/bin/sh
# Run as `without_npx.sh npx PROGRAM ARGUMENT...`. It starts an installed PROGRAM itself, since npx is slow to
# start. npx is still needed if there is none, or if npm has options for Node.
folder=$PWD path='' found=''
while [ -n "$folder" ]; do
  path=$path$folder/node_modules/.bin:
  [ ! -x "$folder/node_modules/.bin/$2" ] || found=1
  if [ -e "$folder/.npmrc" ] && grep -q node-options "$folder/.npmrc"; then exec "$@"; fi
  folder=${folder%/*}
done
if [ -n "$found" ]; then
  PATH=$path$PATH
  shift
fi
exec "$@"
