appId: app.deckhand
directories:
  output: dist
  buildResources: resources
icon: resources/icon.png

# The native modules ship N-API prebuilds, which load in Electron as they are.
npmRebuild: false

files:
  - out/**
  - resources/icon.png
  - resources/tray/*.png
  # Needed only to compile better-sqlite3.
  - '!node_modules/better-sqlite3/{deps,src}/**'
  - '!node_modules/node-addon-api/**'
  # Binaries for other platforms. ${platform} is the one that packages, so package on the target.
  - '!node_modules/better-sqlite3/prebuilds/!(${platform}-${arch}.node)'
  - '!node_modules/@vscode/ripgrep-!(${platform}-${arch})/**'
  - '!node_modules/@koromix/koffi-!(${platform}-${arch})/**'
  - '!node_modules/@koromix/*/musl_*/**'
  - '!node_modules/node-pty/prebuilds/!(${platform}-${arch})/**'
  # Sources, manuals and debug symbols.
  - '!node_modules/koffi/{doc,lib,vendor}/**'
  - '!node_modules/node-pty/{node_modules,scripts,src,third_party}/**'
  - '!node_modules/node-pty/**/*.{pdb,map,test.js}'

# The OS cannot load or run a file that is inside an archive.
asarUnpack:
  - '**/*.node'
  - node_modules/@vscode/ripgrep-*/bin/**
  # On Windows it also starts a worker and a helper from its own scripts.
  - node_modules/node-pty/**

extraResources:
  - from: resources/bin
    to: bin

linux:
  target: dir
  executableName: deckhand
  category: Development
win:
  target: dir
  executableName: deckhand
mac:
  target: dir
  category: public.app-category.developer-tools
  extendInfo:
    # A tray app has no Dock icon.
    LSUIElement: true
