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
  - '!node_modules/@napi-rs/keyring-*-musl/**'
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

artifactName: deckhand-${version}-${os}-${arch}.${ext}
# Deckhand does not update itself.
publish: null

electronFuses:
  # The bridge, the command line and job supervisors are this binary, run as Node.
  runAsNode: true
  # The window is a module script in the archive, which loads over file: only with these.
  grantFileProtocolExtraPrivileges: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  # Changing a fuse breaks the signature without which Apple silicon runs nothing.
  resetAdHocDarwinSignature: true

linux:
  target: [AppImage, deb, tar.gz]
  executableName: deckhand
  category: Development
  maintainer: The Deckhand contributors
  synopsis: Files, commands and MCP servers for coding agents
appImage:
  # The default is --no-sandbox.
  executableArgs: []
deb:
  afterInstall: resources/linux/after-install.sh
  afterRemove: resources/linux/after-remove.sh
  depends:
    - libgtk-3-0
    - libnotify4
    - libnss3
    - libxss1
    - libxtst6
    - libatspi2.0-0
    - libgbm1
    - libasound2t64 | libasound2
    - xdg-utils
    # For the level `sandboxed`.
    - bubblewrap
    - mount
    - util-linux

win:
  target: nsis
  executableName: deckhand
nsis:
  # For one user, in a folder that stays the same, so that clients' entries outlast an upgrade.
  oneClick: true
  perMachine: false

mac:
  target: dmg
  category: public.app-category.developer-tools
  # Electron needs it since version 44.
  minimumSystemVersion: '13.0'
  hardenedRuntime: true
  entitlements: resources/mac/entitlements.plist
  entitlementsInherit: resources/mac/entitlements.plist
  extendInfo:
    # A tray app has no Dock icon.
    LSUIElement: true
